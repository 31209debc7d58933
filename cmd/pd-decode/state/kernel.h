/* The kernel's address space: its modules and BPF programs, and the kernel itself everywhere else.
 */
#ifndef PD_DECODE_KERNEL_H
#define PD_DECODE_KERNEL_H
#include "cmd/pd-decode/state/modules.h"
#include "cmd/pd-decode/state/space.h"

struct kernel {
	uint64_t version; /* changes whenever an address may have come to mean something else */
	/* Private. */
	struct modules *modules;
	struct addrspace *space;
	module_id module;
	uint64_t base, start;
};

struct place {
	module_id module;
	uint64_t offset;
};

void kernel_init(struct kernel *kernel, struct modules *modules);
void kernel_release(struct kernel *kernel);

void kernel_map(struct kernel *kernel, const struct map_record *map);
void kernel_change_symbol(struct kernel *kernel, const struct ksymbol_record *symbol);
/* Takes up the modules that have been replaced. */
void kernel_refresh(struct kernel *kernel);

/* For an address that was recorded in kernel mode. */
struct place kernel_locate(struct kernel *kernel, uint64_t address);

static inline bool is_high(uint64_t address)
{
	return address >> 63;
}

/* For an address without a mode, which `user` may hold instead. Only 32-bit machines and s390 have
 * a kernel in the lower half. */
static inline bool kernel_claims(const struct kernel *kernel, const struct space *user,
				 uint64_t address)
{
	if (is_high(address))
		return true;
	if (likely(!kernel->start || is_high(kernel->start)) || space_find(user, address))
		return false;
	return address >= kernel->start || addrspace_find(kernel->space, address);
}

#endif
