/* Makes samples of lengths of time: waits, a thread's whole life, and the spans between two events.
 * The decoder shows it every record at its turn. A length is given when it ends, and with that
 * time, so the samples stay in order. */
#ifndef PD_DECODE_TIMING_H
#define PD_DECODE_TIMING_H
#include "cmd/pd-decode/file/record_counts.h"
#include "cmd/pd-decode/file/timeline.h"
#include "cmd/pd-decode/timing/made_samples.h"

/* Two events, by names as --event takes them. */
struct span_ends {
	char *enter, *exit;
};

struct timing_options {
	bool off_cpu, wall, latency;
	const struct span_ends *spans;
	size_t span_count;
};

static inline bool timing_is_asked_for(const struct timing_options *options)
{
	return options->off_cpu || options->wall || options->latency || options->span_count;
}

struct timing;

/* Borrows everything, and has the timeline watch for losses if need be. */
struct timing *timing_new(const struct timing_options *options, struct recording *recording,
			  struct timeline *timeline, struct made_samples *made);
void timing_free(struct timing *timing);

enum sample_fate {
	SAMPLE_PASSES,
	SAMPLE_IS_REPLACED, /* by those that are made of it */
	SAMPLE_IS_MALFORMED,
	SAMPLE_FAILS, /* the options do not suit the recording, and the error is set */
};

/* Unless timing is asked for, only the samples that event_is_bpf_wait() picks need be shown. */
enum sample_fate timing_take_sample(struct timing *timing, const struct played_sample *played,
				    struct error *err);
/* For any other record, before the tasks learn of it. */
bool timing_take_record(struct timing *timing, const struct timed_record *timed, struct error *err);
/* After the last record: makes the samples of what is still open, and the notes. Fails if the
 * recording could not serve. */
bool timing_finish(struct timing *timing, const struct record_counts *counts, struct error *err);

#endif
