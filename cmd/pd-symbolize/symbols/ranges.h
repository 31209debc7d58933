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
/* Call again after changing the ends of sorted ranges. */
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

/* start + size, or the top of memory. */
static inline uint64_t range_end(uint64_t start, uint64_t size)
{
	return size > UINT64_MAX - start ? UINT64_MAX : start + size;
}

#endif
