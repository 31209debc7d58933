/* Gathers samples by their call path: the steps of their stack, with the branches that led to them
 * under --branch-history. Samples are only counted as they arrive. All that takes a walk along a
 * path is done at the end, once for each, by sweep.h and call_tree.h. */
#ifndef PD_CALL_PATHS_H
#define PD_CALL_PATHS_H
#include "cmd/pd-aggregate/path_set.h"
#include "cmd/pd-aggregate/steps.h"

/* The statistics of a path's branches. That of the source at step i is item i / 2, as sources are
 * never adjacent. Samples go to the packed ones while those have room, and for most paths that is
 * all of them.
 */
struct path_branches {
	size_t first_packed; /* in call_paths.packed, plus one */
	struct branch_stats *overflow; /* or NULL */
	uint32_t packed_count;
};

/* Some neighbouring paths, from step `start` on. They agree up to and including that step. */
struct stretch {
	uint32_t first_path, path_count;
	uint32_t start;
};

struct stretches {
	const struct stretch *items;
	size_t count;
};

struct call_paths {
	struct steps steps;
	struct path_set set;
	/* Once finished. */
	uint32_t count; /* of the paths of samples; extra ones may follow them */
	uint32_t *shared; /* by path: how many first steps it has in common with the one before */
	/* Private. */
	VEC(struct path_branches) branches; /* by path */
	VEC(union packed_stats) packed;
	struct history *history;
	struct stacks stacks; /* only drafts them */
	struct stack_memo last_path; /* plus one */
	/* The last sample, if its path has only been proposed. */
	uint32_t *waiting_memo; /* or NULL */
	struct total waiting_cost;
};

/* Borrows all three. */
struct call_paths *call_paths_new(const struct profile *profile, const struct plan *plan,
				  struct rows *rows);
void call_paths_free(struct call_paths *paths);
DEFINE_AUTO(call_paths)

void call_paths_add(struct call_paths *paths, const struct sample *sample, context_id context,
		    place_id own_place);
void call_paths_finish(struct call_paths *paths);
/* After that: appends a path made of steps that are there already, for a stretch of its own. */
void call_paths_add_extra(struct call_paths *paths, uint32_t start, uint32_t length,
			  struct total cost);

/* Adds the statistics of the branch whose source is item `at` of set.steps, in that path. */
static inline void call_paths_add_stats(const struct call_paths *paths, uint32_t path, uint32_t at,
					struct branch_stats *sum)
{
	const struct path_branches *branches = &paths->branches.items[path];
	at -= paths->set.all.items[path].start;
	branch_stats_add_packed(sum, paths->packed.items[branches->first_packed - 1 + at / 2], 1);
	if (branches->overflow)
		branch_stats_add(sum, &branches->overflow[at / 2]);
}

static inline struct total call_paths_cost(const struct call_paths *paths, struct stretch stretch)
{
	const struct call_path *from = &paths->set.all.items[stretch.first_path];
	const struct call_path *to = from + stretch.path_count;
	return (struct total){ to->cost_before.samples - from->cost_before.samples,
			       to->cost_before.period - from->cost_before.period };
}

#endif
