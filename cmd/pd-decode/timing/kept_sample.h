/* A sample record that outlives its turn, to lend its stack to a sample that is made later.
 * It is kept as a record, which holds no numbers that the dictionary could forget. */
#ifndef PD_DECODE_KEPT_SAMPLE_H
#define PD_DECODE_KEPT_SAMPLE_H
#include "cmd/pd-decode/file/sample_fields.h"

/* A sample record at its turn. */
struct played_sample {
	const struct record *record;
	uint32_t event;
	const struct sample_fields *fields;
	uint64_t period;
	const struct deferred_record
		*chain; /* the user frames that it put off, if they have come */
};

struct kept_sample {
	struct record record;
	uint32_t event;
	struct deferred_record chain; /* zeros if there is none */
	size_t size; /* in memory */
	uint32_t holders; /* private */
};

/* The caller is to drop the result. */
struct kept_sample *kept_sample_new(const struct played_sample *played);
/* Likewise. This and the next accept NULL. */
struct kept_sample *kept_sample_share(struct kept_sample *kept);
void kept_sample_drop(struct kept_sample *kept);

#endif
