/* The cycles of every pass through one block, reduced to a mean, its variance and a histogram.
 * Zeroed, they are empty. */
#ifndef PD_CYCLE_STATS_H
#define PD_CYCLE_STATS_H
#include "common/base/buffer.h"

#define HISTOGRAM_EXACT 256

/* Observations in one cluster may depend on each other in any way; clusters are independent.
 * Each adds a `sum` over a `size`, and the mean is the ratio of the totals. */
struct clusters {
	double count;
	double size_squares, products, sum_squares;
};

static inline void clusters_add(struct clusters *clusters, double size, double sum)
{
	clusters->count++;
	clusters->size_squares += size * size;
	clusters->products += size * sum;
	clusters->sum_squares += sum * sum;
}

struct pass_sum {
	uint64_t passes, cycles;
};

/* Passes are gathered in batches of whole samples, which grow as passes accumulate. */
struct cycle_stats {
	struct pass_sum batch;
	uint64_t quota; /* of passes, after which the batch ends with the sample */
	VEC(uint64_t) histogram;
	uint64_t last_sample; /* of a batch that has its quota */
	struct pass_sum run, total; /* of the batches, and of the runs, that have ended */
	struct clusters batches, runs;
};

/* The slow paths of cycle_stats_add(). */
void cycle_stats_near_quota(struct cycle_stats *stats, uint64_t sample, uint64_t passes);
size_t histogram_wide_bucket(uint32_t cycles);

/* `sample` is any number that differs from one sample to the next. */
static inline void cycle_stats_add(struct cycle_stats *stats, uint64_t sample, uint32_t cycles,
				   uint64_t passes)
{
	stats->batch.passes += passes;
	if (unlikely(stats->batch.passes > stats->quota))
		cycle_stats_near_quota(stats, sample, passes);
	stats->batch.cycles += passes * cycles;
	const size_t bucket =
		likely(cycles < HISTOGRAM_EXACT) ? cycles : histogram_wide_bucket(cycles);
	*vec_at(&stats->histogram, bucket) += passes;
}

/* The functions after this one know only of runs that have ended. */
void cycle_stats_end_run(struct cycle_stats *stats);

/* Appends CYCLES:COUNT,... */
void cycle_stats_print_histogram(const struct cycle_stats *stats, struct buffer *out);
void cycle_stats_release(struct cycle_stats *stats);

#endif
