#include "cmd/pd-decode/state/space.h"

/* Copying this many maps costs no more than keeping a second address space. */
#define SMALL_SIZE 16

static size_t size_of(const struct addrspace *space)
{
	return space ? addrspace_journal(space).count : 0;
}

struct space space_new(struct dictionary *dict)
{
	return (struct space){ .base = addrspace_new(dict) };
}

struct space space_fork(struct space *parent)
{
	parent->shared = true;
	return (struct space){ .base = addrspace_share(parent->base),
			       .recent = parent->recent ? addrspace_share(parent->recent) : NULL,
			       .shared = true };
}

void space_release(struct space *space)
{
	addrspace_free(space->base);
	addrspace_free(space->recent);
	*space = (struct space){ 0 };
}

struct addrspace **space_whole(struct space *space)
{
	if (likely(!space->recent))
		return &space->base;
	struct addrspace_journal journal = addrspace_journal(space->recent);
	for (size_t i = 0; i < journal.count; i++)
		addrspace_map(&space->base, &journal.maps[i]);
	addrspace_free(TAKE(space->recent));
	space->shared = false;
	return &space->base;
}

void space_map(struct space *space, struct dictionary *dict, const struct mapping *map)
{
	/* Forks copy the recent maps too, so the square root balances the two costs. */
	size_t base = size_of(space->base), recent = size_of(space->recent);
	if (!space->shared || base <= SMALL_SIZE || recent * recent > base) {
		addrspace_map(space_whole(space), map);
		space->shared = false;
		return;
	}
	if (!space->recent)
		space->recent = addrspace_new(dict);
	addrspace_map(&space->recent, map);
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
	const struct mapping *map = space->recent ? addrspace_find(space->recent, address) : NULL;
	return map ? map : addrspace_find(space->base, address);
}

static bool holds_other(const struct addrspace *space, uint64_t start, uint64_t end,
			module_id module)
{
	const struct mapping *next = space ? addrspace_next(space, start) : NULL;
	return next && next->start < end && (next->module != module || next->end < end);
}

bool space_holds_other(const struct space *space, uint64_t start, uint64_t end, module_id module)
{
	return holds_other(space->base, start, end, module) ||
	       holds_other(space->recent, start, end, module);
}

size_t space_size(const struct space *space)
{
	return size_of(space->recent) + size_of(space->base);
}
