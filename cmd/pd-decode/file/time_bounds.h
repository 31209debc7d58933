/* For a file without round markers: what a first pass has learnt about the times still to come,
 * which lets the second put the records in order without holding them all.
 * A zeroed struct time_bounds is empty. */
#ifndef PD_DECODE_TIME_BOUNDS_H
#define PD_DECODE_TIME_BOUNDS_H
#include "cmd/pd-decode/file/framing.h"

/* Once `records` records have been read, none that follows is earlier than `time`. */
struct time_bound {
	uint64_t records, time;
};

/* In order. The first is at 0 records. */
struct time_bounds {
	VEC(struct time_bound) list;
};

void time_bounds_scan(struct time_bounds *bounds, const struct part *part,
		      const struct events *events);

#endif
