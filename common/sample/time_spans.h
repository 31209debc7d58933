/* The stretches of time that --time names. Some are given in seconds of the recording's clock, and
 * the others by where they lie in an input: as seconds from its first sample, or as percentages of
 * the way to its last. Those have a place only once the input's bounds are set, and move when the
 * next input's are. A zeroed struct time_spans has none. */
#ifndef PD_TIME_SPANS_H
#define PD_TIME_SPANS_H
#include "common/base/error.h"
#include "common/sample/sample.h"

/* Nanoseconds, with both ends. It is empty if `first` is after `last`. */
struct time_range {
	uint64_t first, last;
};

#define NO_TIMES ((struct time_range){ NO_TIME, 0 })

static inline void time_range_add(struct time_range *range, uint64_t time)
{
	if (time < range->first)
		range->first = time;
	if (time > range->last && time != NO_TIME)
		range->last = time;
}

enum time_needs {
	TIME_NEEDS_NOTHING,
	TIME_NEEDS_START, /* +SECONDS */
	TIME_NEEDS_END, /* percentages, which need the start too */
};

struct time_spans {
	enum time_needs needs;
	VEC(struct time_range) placed; /* by their starts; they may overlap, or be empty */
	/* Private. */
	VEC(struct written_span) written;
	struct time_range bounds;
};

bool time_spans_add(struct time_spans *spans, const char *argument, struct error *err);
void time_spans_release(struct time_spans *spans);

/* Under NO_TIMES, the input's start is yet to come. Costs little if nothing changes. */
void time_spans_set_bounds(struct time_spans *spans, struct time_range bounds);

static inline bool time_spans_hold(const struct time_spans *spans, uint64_t time)
{
	vec_each(&spans->placed, span)
		if (time >= span->first && time <= span->last)
			return true;
	return false;
}

struct time_overlap {
	uint64_t nanoseconds;
	uint64_t last; /* the last of them; NO_TIME if there are none */
};

/* The part of [start, end) that lies in some span. */
struct time_overlap time_spans_overlap(const struct time_spans *spans, uint64_t start,
				       uint64_t end);

#endif
