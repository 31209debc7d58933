/* The maps of one process. A forked process shares its parent's, and changing a shared address
 * space copies it; so the first few changes are kept in a small one of their own, and a server with
 * thousands of maps can fork cheaply. A zeroed space may only be released. */
#ifndef PD_DECODE_SPACE_H
#define PD_DECODE_SPACE_H
#include "common/sample/addrspace.h"

struct space {
	/* Private. `base` does not change while there is a `recent`. */
	struct addrspace *base, *recent;
	bool shared;
};

struct space space_new(struct dictionary *dict);
struct space space_fork(struct space *parent);
/* Leaves it zeroed. */
void space_release(struct space *space);

void space_map(struct space *space, struct dictionary *dict, const struct mapping *map);
/* As one address space, which the caller may change. */
struct addrspace **space_whole(struct space *space);

/* Borrowed until the next change. NULL if the address is unmapped. */
const struct mapping *space_find(const struct space *space, uint64_t address);
/* Whether the range holds anything but `module`. May err towards true. */
bool space_holds_other(const struct space *space, uint64_t start, uint64_t end, module_id module);
/* Roughly how many maps it has. */
size_t space_size(const struct space *space);

static inline bool space_exists(const struct space *space)
{
	return space->base;
}

/* As addrspace_version(). */
static inline uint64_t space_version(const struct space *space)
{
	return addrspace_version(space->recent ? space->recent : space->base);
}

#endif
