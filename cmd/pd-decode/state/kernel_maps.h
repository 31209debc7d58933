/* The kernel's address space: its modules and BPF programs, and the kernel itself everywhere else.
 */
#ifndef PD_DECODE_KERNEL_MAPS_H
#define PD_DECODE_KERNEL_MAPS_H
#include "cmd/pd-decode/state/modules.h"
#include "cmd/pd-decode/state/space.h"

struct kernel_maps {
	uint64_t version; /* changes whenever an address may have come to mean something else */
	/* Private. */
	struct modules *modules;
	struct addrspace *space;
	module_id module;
	uint64_t base, start;
};

struct kernel_place {
	module_id module;
	uint64_t offset;
};

void kernel_maps_init(struct kernel_maps *kernel, struct modules *modules);
void kernel_maps_release(struct kernel_maps *kernel);

void kernel_maps_add(struct kernel_maps *kernel, const struct map_record *map);
void kernel_maps_change_symbol(struct kernel_maps *kernel, const struct ksymbol_record *symbol);
/* Takes up the modules that have been replaced. */
void kernel_maps_refresh(struct kernel_maps *kernel);

/* For an address that was recorded in kernel mode. */
struct kernel_place kernel_maps_locate(struct kernel_maps *kernel, uint64_t address);

static inline bool is_high(uint64_t address)
{
	return address >> 63;
}

/* For an address without a mode, which `user` may hold instead. Only 32-bit machines and s390 have
 * a kernel in the lower half. */
static inline bool kernel_maps_claims(const struct kernel_maps *kernel, const struct space *user,
				      uint64_t address)
{
	if (is_high(address))
		return true;
	if (likely(!kernel->start || is_high(kernel->start)) || space_find(user, address))
		return false;
	return address >= kernel->start || addrspace_find(kernel->space, address);
}

#endif
