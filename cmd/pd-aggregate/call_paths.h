/* Gathers samples by their call path: the steps of their stack, with the branches that led to them
 * under --branch-history. Samples are only counted as they arrive. All that takes a walk along a
 * path is done at the end, once for each, by row_costs.h and call_tree.h. */
#ifndef PD_CALL_PATHS_H
#define PD_CALL_PATHS_H
#include "cmd/pd-aggregate/steps.h"

/* The statistics of a path's branches. That of the source at step i is item i / 2, as sources are
 * never adjacent. Samples go to `packed` while it has room, and for most paths that is all of them.
 */
struct path_branches {
	union packed_stats *packed;
	struct branch_stats *overflow; /* or NULL */
	uint32_t packed_count;
};

/* The samples that have the same steps, context and place of their own. */
struct call_path {
	const step_id *steps; /* in drawing order */
	uint32_t length;
	uint32_t shared; /* how many first steps it has in common with the path before it */
	context_id context;
	place_id own_place; /* NO_PLACE if the filters leave it out */
	struct total cost;
};

/* Some neighbouring paths, from step `start` on. They agree up to and including that step. */
struct stretch {
	uint32_t first_path, path_count;
	uint32_t start;
};

typedef VEC(struct stretch) stretch_list;

struct call_paths {
	struct steps steps;
	VEC(struct call_path) all; /* once finished */
	/* Private. */
	VEC(struct total) cost_before; /* by path, and one more */
	VEC(struct path_branches) branches; /* by path */
	struct history *history;
	struct stacks stacks;
	struct stack_sums sums;
};

/* Borrows all three. */
struct call_paths *call_paths_new(const struct profile *profile, const struct plan *plan,
				  struct rows *rows);
void call_paths_free(struct call_paths *paths);
DEFINE_AUTO(call_paths)

void call_paths_add(struct call_paths *paths, const struct sample *sample, context_id context,
		    place_id own_place);
void call_paths_finish(struct call_paths *paths);

/* Adds the statistics of the branch whose source is step `at` of a path. */
static inline void call_paths_add_stats(const struct call_paths *paths, uint32_t path, uint32_t at,
					struct branch_stats *sum)
{
	const struct path_branches *branches = &paths->branches.items[path];
	branch_stats_add_packed(sum, branches->packed[at / 2], 1);
	if (branches->overflow)
		branch_stats_add(sum, &branches->overflow[at / 2]);
}

static inline struct total call_paths_cost(const struct call_paths *paths, struct stretch stretch)
{
	const struct total *from = &paths->cost_before.items[stretch.first_path];
	const struct total *to = from + stretch.path_count;
	return (struct total){ to->samples - from->samples, to->period - from->period };
}

#endif
