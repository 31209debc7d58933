/* Decides whose code each new map of a process holds: a file's, its own JIT compiler's, or that of
 * a process that it was forked from. */
#ifndef PD_DECODE_PROCESS_CODE_H
#define PD_DECODE_PROCESS_CODE_H
#include "cmd/pd-decode/state/modules.h"
#include "cmd/pd-decode/state/moved_text.h"
#include "common/jit/lineage.h"

/* Since its last exec, at which it is zeroed but for the pid. */
struct process_code {
	uint32_t pid;
	bool has_jit;
	bool is_stale; /* its JIT maps wait for process_code_refresh() */
	/* Private. */
	string_id jitdump, runtime;
	struct lineage lineage;
	struct text_history text;
};

struct process_code process_code_fork(const struct process_code *parent, uint32_t pid,
				      uint64_t time);
/* What to put in `space`, which the map has not changed yet. `plain` is from modules_map_user(). */
struct mapping process_code_map(struct process_code *code, struct modules *modules,
				const struct space *space, const struct map_record *map,
				struct mapping plain);
/* Makes the JIT maps its own, with all that has been learnt since they were made. */
void process_code_refresh(struct process_code *code, struct dictionary *dict,
			  struct addrspace **space);

#endif
