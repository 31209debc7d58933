/* Address ranges that may nest or overlap, each with a number. Add them all, sort, then look up.
 * A zeroed set is empty. */
#ifndef PD_RANGES_H
#define PD_RANGES_H
#include "common/base/vec.h"

struct range {
	uint64_t start, end;
	uint32_t value;
	uint32_t outer; /* private: 1 + the index of the nearest earlier range that ends later */
};

struct ranges {
	VEC(struct range) all;
};

/* Ignores an empty range. */
static inline void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, uint32_t value)
{
	if (start < end)
		vec_push(&ranges->all, (struct range){ start, end, value, 0 });
}

/* Sorts by start, and keeps the order of ties. */
void ranges_sort(struct ranges *ranges);
/* The two halves of that, between which the ends may be changed. */
void ranges_order(struct ranges *ranges);
void ranges_link(struct ranges *ranges);

/* The ranges that hold an address, latest start first. `previous` is NULL, then the last result. */
const struct range *ranges_covering(const struct ranges *ranges, uint64_t address,
				    const struct range *previous);
/* Of those, the one with the lowest value. */
const struct range *ranges_first_covering(const struct ranges *ranges, uint64_t address);

static inline void ranges_release(struct ranges *ranges)
{
	vec_release(&ranges->all);
}

/* How many items start at or before an address. Each item's first member is its start, and they are
 * sorted by that. The search has no branches, which would miss half the time, and fetches both of
 * its possible next steps ahead. */
static inline size_t count_starting_by(const void *items, size_t count, size_t item_size,
				       uint64_t address)
{
	const char *bytes = items;
	size_t low = 0;
	for (; count > 1; count -= count / 2) {
		const size_t middle = low + count / 2;
		__builtin_prefetch(bytes + (low + count / 4) * item_size);
		__builtin_prefetch(bytes + (middle + count / 4) * item_size);
		low = *(const uint64_t *)(bytes + middle * item_size) <= address ? middle : low;
	}
	return low + (count && *(const uint64_t *)(bytes + low * item_size) <= address);
}

/* start + size, or the top of memory. */
static inline uint64_t range_end(uint64_t start, uint64_t size)
{
	return size > UINT64_MAX - start ? UINT64_MAX : start + size;
}

#endif
