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
	const step_id *steps; /* leaf first */
	uint32_t length;
	context_id context;
	place_id own_place; /* or NO_PLACE */
	struct weight weight;
	/* Branch history: for a source at step i, item i / 2, as sources are never adjacent. */
	struct branch_stats *stats;
};

/* The steps of a chain that belong in one row's tree. */
struct stretch {
	uint32_t chain;
	uint32_t first, count;
};

typedef VEC(struct stretch) stretch_list;

struct row_weight {
	struct weight own;
	uint64_t children_period;
	bool present;
	bool wants_tree; /* for the report to set */
	stretch_list stretches;
};

struct profile {
	struct rows *rows;
	struct steps *steps;
	VEC(struct row_weight) weights; /* by row */
	VEC(struct chain) chains;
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
/* After the last sample: completes the weights. */
void profile_weigh_rows(struct profile *profile);
/* After that: fills in the stretches of the rows that want a tree. */
void profile_find_stretches(struct profile *profile);

#endif
