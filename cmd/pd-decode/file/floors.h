/* For a file without round markers: what a first pass has learnt about the times still to come,
 * which lets the second put the records in order without holding them all.
 * A zeroed struct floors is empty. */
#ifndef PD_DECODE_FLOORS_H
#define PD_DECODE_FLOORS_H
#include "cmd/pd-decode/file/framing.h"

/* Once `records` records have been read, none that follows is earlier than `time`. */
struct floor {
	uint64_t records, time;
};

/* In order. The first is at 0 records. */
struct floors {
	VEC(struct floor) list;
};

void floors_survey(struct floors *floors, const struct part *part, const struct events *events);

#endif
