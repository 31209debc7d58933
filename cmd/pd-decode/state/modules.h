/* Turns the maps of a recording into the dictionary's modules, named as perf names them. */
#ifndef PD_DECODE_MODULES_H
#define PD_DECODE_MODULES_H
#include "cmd/pd-decode/state/builds.h"
#include "common/sample/addrspace.h"

struct modules {
	struct dictionary *dict;
	module_id unknown, guest_kernel;
	/* Changes when something learnt late has replaced a module; see modules_refresh(). */
	uint32_t revision;
	/* Private. */
	const struct recording *recording;
	struct builds builds;
	struct pairmap replacements;
	struct pairmap first_at_path, next_at_path;
};

void modules_init(struct modules *modules, struct dictionary *dict,
		  const struct recording *recording);
void modules_release(struct modules *modules);

/* Anonymous memory that cannot be executed belongs to modules->unknown. */
struct mapping modules_map_user(struct modules *modules, const struct map_record *map);
/* A variant of the module that modules_map_user() gave for a file. */
module_id modules_add_file(struct modules *modules, struct module *module,
			   const struct map_record *map);
/* These two name such memory for data addresses: by `name`, and as [anon] or by its own name. */
module_id modules_add_area(struct modules *modules, const char *name);
module_id modules_add_anonymous(struct modules *modules, const struct map_record *map);
module_id modules_add_kernel(struct modules *modules, const struct map_record *map);
module_id modules_add_kernel_module(struct modules *modules, const struct map_record *map);
module_id modules_add_ksymbol(struct modules *modules, const struct ksymbol_record *symbol);

/* For a process that writes a jitdump file: warns if the samples' times will not fit its own. */
void modules_check_jit_clock(struct modules *modules);
/* A pipe may list a path's build-id after its maps. */
void modules_notice_build_id(struct modules *modules, const char *path);

/* These bring a module, and every module of an address space, up to date with the above. */
module_id modules_current(struct modules *modules, module_id module);
void modules_refresh(struct modules *modules, struct addrspace **space);

#endif
