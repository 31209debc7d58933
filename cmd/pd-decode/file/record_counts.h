/* Counts what a recording holds, for --stats and for the notes on what is missing from its samples.
 * A zeroed one has counted nothing. */
#ifndef PD_DECODE_RECORD_COUNTS_H
#define PD_DECODE_RECORD_COUNTS_H
#include "cmd/pd-decode/file/record.h"
#include "common/sample/dictionary.h"

struct record_counts {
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

void record_counts_add_other(struct record_counts *counts, const struct record *record);

/* `has_time` is whether the kernel, rather than the recorder, wrote the record. */
void record_counts_add_lost(struct record_counts *counts, const struct record *record,
			    bool has_time);
uint64_t record_counts_lost(const struct record_counts *counts);

/* Whether a buffer was still full when the recording ended, so that no record tells when. */
static inline bool record_counts_lost_at_end(const struct record_counts *counts)
{
	return counts->lost_by_count > counts->lost_in_ring;
}

static inline void record_counts_add(struct record_counts *counts, const struct record *record)
{
	if (likely(record->type < RECORD_KERNEL_END))
		counts->by_type[record->type]++;
	else
		record_counts_add_other(counts, record);
}

/* No type above this has been met. */
uint32_t record_counts_highest_type(const struct record_counts *counts);
/* 0 for a type that was not met. */
uint64_t record_counts_of_type(const struct record_counts *counts, uint32_t type);
void record_counts_write_notes(const struct record_counts *counts, struct dictionary *dict);
void record_counts_release(struct record_counts *counts);

#endif
