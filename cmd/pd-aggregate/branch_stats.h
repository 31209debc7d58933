/* Sums over some branches, from which a report takes its means. */
#ifndef PD_BRANCH_STATS_H
#define PD_BRANCH_STATS_H
#include <math.h>

#include "common/stream/sample.h"

struct branch_stats {
	uint64_t cycles, timed; /* `timed` branches had a cycle count */
	uint64_t mispredicted, judged; /* for `judged` branches the hardware said which */
	uint64_t turns, loops; /* back edges taken, in so many runs of their loop */
};

static inline struct branch_stats branch_stats_of(const struct branch *branch)
{
	return (struct branch_stats){
		.cycles = branch->cycles,
		.timed = branch->cycles != 0,
		.mispredicted = (branch->flags & BRANCH_MISPREDICTED) != 0,
		.judged = (branch->flags & (BRANCH_MISPREDICTED | BRANCH_PREDICTED)) != 0,
	};
}

static inline void branch_stats_add(struct branch_stats *sum, const struct branch_stats *more,
				    uint64_t times)
{
	sum->cycles += more->cycles * times;
	sum->timed += more->timed * times;
	sum->mispredicted += more->mispredicted * times;
	sum->judged += more->judged * times;
	sum->turns += more->turns * times;
	sum->loops += more->loops * times;
}

/* NAN, which a table shows as no value, if there is nothing to divide by. */
static inline double mean(uint64_t sum, uint64_t count)
{
	return count ? (double)sum / count : NAN;
}

#endif
