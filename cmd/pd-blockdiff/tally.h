/* The cycles of every pass through one block, reduced to a mean, its variance and a histogram.
 * A zeroed tally is empty. */
#ifndef PD_BLOCKDIFF_TALLY_H
#define PD_BLOCKDIFF_TALLY_H
#include "cmd/pd-blockdiff/stats.h"
#include "common/base/buffer.h"

#define HISTOGRAM_EXACT 256

struct pass_sum {
	uint64_t passes, cycles;
};

/* Passes are gathered in batches of whole samples, which grow as passes accumulate. */
struct tally {
	struct pass_sum batch;
	uint64_t quota; /* of passes, after which the batch ends with the sample */
	VEC(uint64_t) histogram;
	uint64_t last_sample; /* of a batch that has its quota */
	struct pass_sum run, total; /* of the batches, and of the runs, that have ended */
	struct clusters batches, runs;
};

/* The slow paths of tally_add(). */
void tally_near_quota(struct tally *tally, uint64_t sample, uint64_t passes);
size_t histogram_wide_bucket(uint32_t cycles);

/* `sample` is any number that differs from one sample to the next. */
static inline void tally_add(struct tally *tally, uint64_t sample, uint32_t cycles, uint64_t passes)
{
	tally->batch.passes += passes;
	if (unlikely(tally->batch.passes > tally->quota))
		tally_near_quota(tally, sample, passes);
	tally->batch.cycles += passes * cycles;
	const size_t bucket =
		likely(cycles < HISTOGRAM_EXACT) ? cycles : histogram_wide_bucket(cycles);
	*vec_at(&tally->histogram, bucket) += passes;
}

/* The functions after this one know only of runs that have ended. */
void tally_end_run(struct tally *tally);

struct estimate tally_estimate(const struct tally *tally);
/* Appends CYCLES:COUNT,... */
void tally_print_histogram(const struct tally *tally, struct buffer *out);
void tally_release(struct tally *tally);

#endif
