/* The records of a recording in time order. perf writes each processor's records in turn, and ends
 * every round with a marker; a record is safe to give once a later round has ended. Files without
 * markers are surveyed first instead. Records without a time are given as they are read. */
#ifndef PD_DECODE_TIMELINE_H
#define PD_DECODE_TIMELINE_H
#include "cmd/pd-decode/file/losses.h"

/* Past this, the older half of what is waiting is given at the risk of disorder. */
#define TIMELINE_MEMORY_MOST ((size_t)384 << 20)

struct timeline;

struct timed_record {
	struct record record; /* good until the next is asked for */
	const struct part *part;
	uint64_t time; /* 0 if it has none */
	uint32_t event; /* NO_EVENT if unknown, or not the kernel's */
	/* A deferred call chain is given twice: like this, as soon as it is read, and in its turn.
	 */
	bool early;
};

/* Borrows the recording, and adds to its damage. */
struct timeline *timeline_new(struct recording *recording);
void timeline_free(struct timeline *timeline);

/* Has it add to `losses` as it reads. Call before the first record. */
void timeline_watch_losses(struct timeline *timeline, struct losses *losses);

bool timeline_next(struct timeline *timeline, struct timed_record *out);
/* Takes back the last record, to give it again when another deferred call chain has been read.
 * False if it cannot wait: nothing is left to read, or too much is waiting behind it. */
bool timeline_postpone(struct timeline *timeline);

/* How many records came too late for their place, because the memory limit had been reached. */
uint64_t timeline_misplaced(const struct timeline *timeline);
/* Bytes read so far, and in all, which is 0 if unknown. */
void timeline_position(const struct timeline *timeline, uint64_t *done, uint64_t *total);

#endif
