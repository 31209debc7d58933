/* The events and periods that a sample record stands for. Most are one sample of one event. A
 * record that reads a group's counters is a sample of each member whose count has risen, with that
 * rise as its period. A zeroed struct periods has seen no counts. */
#ifndef PD_DECODE_PERIODS_H
#define PD_DECODE_PERIODS_H
#include "cmd/pd-decode/file/sample_fields.h"

struct event_period {
	uint32_t event;
	uint64_t period;
};

struct periods {
	VEC(struct event_period) list; /* of the last record */
	/* Private. */
	struct pairmap last_counts;
};

/* Fills the list. False if it had to leave out a counter that belongs to no event. */
bool periods_take(struct periods *periods, const struct events *events, uint32_t event,
		  const struct sample_fields *fields);
void periods_release(struct periods *periods);

#endif
