/* The weight of each row, and of each distinct path. Samples are only counted as they arrive; all
 * that takes a walk along a stack is done at the end, once for each path. */
#ifndef PD_PROFILE_H
#define PD_PROFILE_H
#include "cmd/pd-aggregate/steps.h"

struct weight {
	uint64_t samples, period;
};

/* The samples that have one context, one place of their own and one path. */
struct chain {
	const step_id *steps; /* in drawing order */
	uint32_t length;
	context_id context;
	place_id own_place; /* or NO_PLACE */
	uint32_t branches_tallied;
	struct weight weight;
	/* Branch history: for a source at step i, item i / 2, as sources are never adjacent.
	 * The first samples go to the tallies, and for most chains that is all of them. */
	union branch_tally *tallies;
	struct branch_stats *stats; /* or NULL */
};

/* What belongs in one row's tree of some neighbouring chains: their steps from `start` on.
 * The chains agree in every step up to and including that one. */
struct stretch {
	uint32_t first_chain, chain_count;
	uint32_t start;
};

typedef VEC(struct stretch) stretch_list;

struct row_weight {
	struct weight own;
	uint64_t children_period;
	bool present;
	stretch_list stretches;
};

struct profile {
	struct rows *rows;
	struct steps *steps;
	VEC(struct row_weight) weights; /* by row */
	VEC(struct chain) chains;
	/* Once finished, by chain: how many steps it has in common with the one before, and the
	 * weight of all before it. */
	VEC(uint32_t) shared_steps;
	VEC(struct weight) weight_before;
	/* Private. */
	struct dictionary *dict;
	struct query *query;
	const struct options *options;
	struct history *history;
	struct interner paths;
	struct stack_memo path_of_stack;
	struct pairmap chain_index;
	VEC(uint32_t) last_chain_of_path; /* plus one */
	step_list path;
};

/* Borrows all three. */
struct profile *profile_new(struct dictionary *dict, struct query *query,
			    const struct options *options);
void profile_free(struct profile *profile);
DEFINE_AUTO(profile)

void profile_add(struct profile *profile, const struct sample *sample);
/* After the last sample: orders the chains, and completes the rows. */
void profile_finish(struct profile *profile);

/* Adds the statistics of the branch whose source is step `at`. */
static inline void chain_add_stats(const struct chain *chain, uint32_t at, struct branch_stats *sum)
{
	branch_stats_count(sum, chain->tallies[at / 2], 1);
	if (chain->stats)
		branch_stats_add(sum, &chain->stats[at / 2]);
}

static inline struct weight profile_weigh(const struct profile *profile, uint32_t first_chain,
					  uint32_t chain_count)
{
	const struct weight *from = &profile->weight_before.items[first_chain],
			    *to = from + chain_count;
	return (struct weight){ to->samples - from->samples, to->period - from->period };
}

#endif
