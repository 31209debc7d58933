/* Address ranges that may nest or overlap, each with a number. Add them all, sort, then look up.
 * A zeroed set is empty. */
#ifndef PD_SPANS_H
#define PD_SPANS_H
#include "common/base/vec.h"

struct span {
	uint64_t start, end;
	uint32_t value;
	uint32_t outer; /* private: 1 + the index of the nearest earlier span that ends later */
};

struct spans {
	VEC(struct span) all;
};

/* Ignores an empty range. */
static inline void spans_add(struct spans *spans, uint64_t start, uint64_t end, uint32_t value)
{
	if (start < end)
		vec_push(&spans->all, (struct span){ start, end, value, 0 });
}

/* Sorts by start, and keeps the order of ties. */
void spans_sort(struct spans *spans);
/* Call again after changing the ends of sorted spans. */
void spans_link(struct spans *spans);

/* The spans that hold an address, latest start first. `previous` is NULL, then the last result. */
const struct span *spans_covering(const struct spans *spans, uint64_t address,
				  const struct span *previous);
/* Of those, the one with the lowest value. */
const struct span *spans_first_covering(const struct spans *spans, uint64_t address);

static inline void spans_release(struct spans *spans)
{
	vec_release(&spans->all);
}

/* start + size, or the top of memory. */
static inline uint64_t span_end(uint64_t start, uint64_t size)
{
	return size > UINT64_MAX - start ? UINT64_MAX : start + size;
}

#endif
