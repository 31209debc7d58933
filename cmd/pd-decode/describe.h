/* What --header and --stats print: a line for each fact, with its name first and tabs between. */
#ifndef PD_DECODE_DESCRIBE_H
#define PD_DECODE_DESCRIBE_H
#include "cmd/pd-decode/decoder.h"

struct event_sum {
	uint64_t samples, period;
};

/* The totals of the samples that were selected. A zeroed summary has none. */
struct summary {
	VEC(struct event_sum) events; /* by the dictionary's number */
	bool has_times;
	uint64_t first_time, last_time;
};

void summary_add(struct summary *summary, const struct sample *sample);

void describe_header(struct buffer *out, const struct recording *recording, struct decoder *decoder,
		     const struct dictionary *dict);
void describe_stats(struct buffer *out, const struct recording *recording, struct decoder *decoder,
		    const struct dictionary *dict, struct summary *summary);

#endif
