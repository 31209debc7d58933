/* What a recording says about the machine, its binaries and its events. A file keeps these
 * sections at its end, and a pipe sends them as records. A zeroed struct features is empty. */
#ifndef PD_DECODE_FEATURES_H
#define PD_DECODE_FEATURES_H
#include "cmd/pd-decode/file/tracepoints.h"
#include "common/base/buffer.h"

struct listed_build_id {
	char hex[2 * BUILD_ID_MOST + 1];
	bool repeated; /* the recorder saw several files at this path */
	bool contradicted; /* and gave them different ids */
};

struct features {
	/* NULL or 0 if not recorded. */
	char *hostname, *release, *version, *arch, *cpu_description, *cpu_id, *command_line;
	uint32_t cpus_online, cpus_available;
	uint64_t memory_kilobytes;
	uint32_t branch_depth; /* how many branches the hardware remembers */
	bool directory, by_simpleperf;
	struct tracepoints tracepoints;

	struct interner paths; /* that have a build-id */
	VEC(struct listed_build_id) build_ids; /* by the number of the path */
	bool any_path_repeated;
	struct interner mapped_build_ids; /* "HEX PATH", for those that only maps carry */
	/* Private. */
	struct interner pmu_names;
	struct pairmap pmu_by_type;
};

/* Whether features_parse() has a use for this section. */
bool feature_is_used(uint32_t id);
/* False if the section is malformed. Names the events that it describes. */
bool features_parse(struct features *features, struct events *events, uint32_t id,
		    struct cursor in);
/* Returns the path, or NULL if the record is malformed. */
const char *features_add_build_id(struct features *features, const struct record *record);
void features_add_mapped_build_id(struct features *features, const struct map_record *map);
void features_release(struct features *features);

/* Both are NULL if the recording does not say. */
const struct listed_build_id *features_build_id(const struct features *features, const char *path);
const char *features_pmu_name(const struct features *features, uint32_t type);

/* Empty for an id that is all zeros, as recorders write when they could not read one. */
void build_id_to_hex(const uint8_t *id, size_t size, char hex[static 2 * BUILD_ID_MOST + 1]);

#define KERNEL_NAME "[kernel.kallsyms]"
/* Whether a kernel-mode map of this name is a loadable module. */
bool is_kernel_module_path(const char *path);

#endif
