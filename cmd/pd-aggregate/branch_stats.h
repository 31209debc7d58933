/* Sums over some branches, from which a report takes its means: cycles for each branch, the share
 * that was mispredicted, and turns for each run of a loop. */
#ifndef PD_BRANCH_STATS_H
#define PD_BRANCH_STATS_H
#include <math.h>

#include "common/sample/sample.h"

struct branch_stats {
	uint64_t cycles, timed; /* `timed` branches had a cycle count */
	uint64_t mispredicted, judged; /* for `judged` branches the hardware said which */
	uint64_t turns, loops; /* back edges taken, in so many runs of their loop */
};

/* The same sums in narrow fields, for speed: branch history adds up every branch of every sample.
 * With at most MOST_BRANCHES_PACKED branches no field can overflow into its neighbour, so all six
 * are added as two words. */
union packed_stats {
	struct {
		uint32_t cycles;
		uint16_t timed, mispredicted, judged, turns, loops;
	};
	uint64_t words[2];
};

#define MOST_BRANCHES_PACKED UINT16_MAX

static inline union packed_stats packed_stats_of(uint32_t cycles, uint8_t flags)
{
	union packed_stats packed = { .words = { 0 } };
	packed.cycles = cycles;
	packed.timed = cycles != 0;
	packed.mispredicted = (flags & BRANCH_MISPREDICTED) != 0;
	packed.judged = (flags & (BRANCH_MISPREDICTED | BRANCH_PREDICTED)) != 0;
	return packed;
}

static inline void packed_stats_add(union packed_stats *sum, union packed_stats more)
{
	sum->words[0] += more.words[0];
	sum->words[1] += more.words[1];
}

static inline void branch_stats_add_packed(struct branch_stats *sum, union packed_stats packed,
					   uint64_t times)
{
	sum->cycles += packed.cycles * times;
	sum->timed += packed.timed * times;
	sum->mispredicted += packed.mispredicted * times;
	sum->judged += packed.judged * times;
	sum->turns += packed.turns * times;
	sum->loops += packed.loops * times;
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
