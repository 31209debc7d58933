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

/* The same for one branch, or for the back edges of one run of a loop. */
struct branch_tally {
	uint32_t cycles;
	uint16_t timed, mispredicted, judged;
	uint16_t turns; /* 0 unless it is a loop */
};

static inline void branch_tally_add(struct branch_tally *tally, const struct branch *branch)
{
	tally->cycles += branch->cycles;
	tally->timed += branch->cycles != 0;
	tally->mispredicted += (branch->flags & BRANCH_MISPREDICTED) != 0;
	tally->judged += (branch->flags & (BRANCH_MISPREDICTED | BRANCH_PREDICTED)) != 0;
}

static inline void branch_stats_count(struct branch_stats *sum, struct branch_tally tally,
				      uint64_t times)
{
	sum->cycles += tally.cycles * times;
	sum->timed += tally.timed * times;
	sum->mispredicted += tally.mispredicted * times;
	sum->judged += tally.judged * times;
	sum->turns += tally.turns * times;
	sum->loops += (tally.turns != 0) * times;
}

static inline void branch_stats_add(struct branch_stats *sum, const struct branch_stats *more)
{
	sum->cycles += more->cycles;
	sum->timed += more->timed;
	sum->mispredicted += more->mispredicted;
	sum->judged += more->judged;
	sum->turns += more->turns;
	sum->loops += more->loops;
}

/* NAN, which a table shows as no value, if there is nothing to divide by. */
static inline double mean(uint64_t sum, uint64_t count)
{
	return count ? (double)sum / count : NAN;
}

#endif
