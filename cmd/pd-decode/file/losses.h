/* The stretches of time from which records may be missing. Whatever pairs two records must not
 * pair them across one, since the true partner may be among the missing.
 *
 * The kernel tells of a full buffer only afterwards, when it can write again. So losses are noticed
 * as the records are read, which is well before their turn in time order. A zeroed one has none. */
#ifndef PD_DECODE_LOSSES_H
#define PD_DECODE_LOSSES_H
#include "cmd/pd-decode/file/recording.h"

struct loss {
	uint64_t start, end;
};

struct losses {
	/* Private. */
	VEC(struct loss) ahead; /* by start, from `next` on */
	size_t next;
	uint64_t last_end; /* of those that have begun */
	struct pairmap last_time_of_cpu;
	uint32_t cpu; /* of the last record */
	uint64_t last_time, damaged_bytes;
};

/* For each record with a time, in the order of the file. `round_start` is a time before which all
 * records have come, or 0 if there is no such knowledge. */
void losses_notice(struct losses *losses, const struct recording *recording,
		   const struct record *record, struct record_place place, uint64_t round_start);
/* After the last of them. */
void losses_end(struct losses *losses, const struct recording *recording, uint64_t round_start);
void losses_add(struct losses *losses, struct loss loss);
void losses_release(struct losses *losses);

/* Whether records may be missing between two times. `now` must never go back. */
static inline bool losses_between(struct losses *losses, uint64_t then, uint64_t now)
{
	while (unlikely(losses->next < losses->ahead.count) &&
	       losses->ahead.items[losses->next].start < now) {
		const uint64_t end = losses->ahead.items[losses->next++].end;
		losses->last_end = end > losses->last_end ? end : losses->last_end;
	}
	return losses->last_end > then;
}

#endif
