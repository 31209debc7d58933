/* Counts what a recording holds, for --stats and for the notes on what is missing from its samples.
 * A zeroed tally has counted nothing. */
#ifndef PD_DECODE_TALLY_H
#define PD_DECODE_TALLY_H
#include "cmd/pd-decode/file/record.h"
#include "common/sample/dictionary.h"

struct tally {
	uint64_t by_type[RECORD_PERF_END];
	struct pairmap by_high_type;
	uint64_t samples; /* that were decoded */
	uint64_t trace_bytes;
	uint64_t without_user_chain, misplaced, maps_cut_short;
	bool events_indistinct;
	/* Private. */
	uint64_t lost_in_ring, lost_by_count, lost_in_hardware;
	uint32_t highest_type;
};

void tally_add_other(struct tally *tally, const struct record *record);

/* `has_time` is whether the kernel, rather than the recorder, wrote the record. */
void tally_add_lost(struct tally *tally, const struct record *record, bool has_time);
uint64_t tally_lost(const struct tally *tally);

static inline void tally_add(struct tally *tally, const struct record *record)
{
	if (likely(record->type < RECORD_KERNEL_END))
		tally->by_type[record->type]++;
	else
		tally_add_other(tally, record);
}

/* No type above this has been met. */
uint32_t tally_highest_type(const struct tally *tally);
/* 0 for a type that was not met. */
uint64_t tally_count(const struct tally *tally, uint32_t type);
void tally_write_notes(const struct tally *tally, struct dictionary *dict);
void tally_release(struct tally *tally);

#endif
