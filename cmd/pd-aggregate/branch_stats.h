/* Sums over some branches, from which a report takes its means. */
#ifndef PD_BRANCH_STATS_H
#define PD_BRANCH_STATS_H
#include <math.h>

#include "common/sample/sample.h"

struct branch_stats {
	uint64_t cycles, timed; /* `timed` branches had a cycle count */
	uint64_t mispredicted, judged; /* for `judged` branches the hardware said which */
	uint64_t turns, loops; /* back edges taken, in so many runs of their loop */
};

/* The same in a third of the room, for at most TALLY_MOST_BRANCHES. No count can then carry into
 * its neighbour, so whole words are added at once. */
union branch_tally {
	struct {
		uint32_t cycles;
		uint16_t timed, mispredicted, judged, turns, loops;
	};
	uint64_t words[2];
};

#define TALLY_MOST_BRANCHES UINT16_MAX

static inline union branch_tally branch_tally_of(uint32_t cycles, uint8_t flags)
{
	union branch_tally tally = { .words = { 0 } };
	tally.cycles = cycles;
	tally.timed = cycles != 0;
	tally.mispredicted = (flags & BRANCH_MISPREDICTED) != 0;
	tally.judged = (flags & (BRANCH_MISPREDICTED | BRANCH_PREDICTED)) != 0;
	return tally;
}

static inline void branch_tally_add(union branch_tally *sum, union branch_tally more)
{
	sum->words[0] += more.words[0];
	sum->words[1] += more.words[1];
}

static inline void branch_stats_count(struct branch_stats *sum, union branch_tally tally,
				      uint64_t times)
{
	sum->cycles += tally.cycles * times;
	sum->timed += tally.timed * times;
	sum->mispredicted += tally.mispredicted * times;
	sum->judged += tally.judged * times;
	sum->turns += tally.turns * times;
	sum->loops += tally.loops * times;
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
