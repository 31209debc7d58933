/* What a sample record weighs. Most are one sample of one event. A record that reads a group's
 * counters is a sample of each member whose count has risen, and weighs that rise.
 * A zeroed struct weights has seen no counts. */
#ifndef PD_DECODE_WEIGHTS_H
#define PD_DECODE_WEIGHTS_H
#include "cmd/pd-decode/file/fields.h"

struct weight {
	uint32_t event;
	uint64_t period;
};

struct weights {
	VEC(struct weight) list; /* of the last record */
	/* Private. */
	struct pairmap last_counts;
};

/* Fills the list. False if it had to leave out a counter that belongs to no event. */
bool weights_take(struct weights *weights, const struct events *events, uint32_t event,
		  const struct sample_fields *fields);
void weights_release(struct weights *weights);

#endif
