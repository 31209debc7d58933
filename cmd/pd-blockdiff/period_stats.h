/* The period of one row, or of a whole event, on one side, and how well it is known.
 * Zeroed, it is empty. */
#ifndef PD_BLOCKDIFF_PERIOD_STATS_H
#define PD_BLOCKDIFF_PERIOD_STATS_H
#include "cmd/pd-blockdiff/stats.h"
#include "common/sample/sample.h"

struct period_stats {
	uint64_t samples, period;
	double period_squares; /* of each sample */
	uint64_t run_period; /* in the run being read */
	double run_squares; /* of each run's period */
	double run_products; /* of each run's period and its event's */
};

void period_stats_add(struct period_stats *weight, const struct sample *sample);
/* Adds more samples of the run being read. */
void period_stats_merge(struct period_stats *weight, const struct period_stats *more);
/* Call for every row, and last for the event's own weight. */
void period_stats_end_run(struct period_stats *weight, const struct period_stats *event);

/* The row's fraction of its event. */
struct estimate period_stats_share(const struct period_stats *row, const struct period_stats *event,
				   size_t runs);
/* The row's period in one run. */
struct estimate period_stats_per_run(const struct period_stats *row,
				     const struct period_stats *event, size_t runs);

static inline double period_of_one_sample(const struct period_stats *event)
{
	return (double)event->period / event->samples;
}

#endif
