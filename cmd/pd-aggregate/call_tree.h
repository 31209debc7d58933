/* Merges a row's stretches into the nodes of its call tree.
 * The tree grows from the top, by dividing the stretches on their next step, so whatever falls
 * below the threshold is never built. */
#ifndef PD_CALL_TREE_H
#define PD_CALL_TREE_H
#include "cmd/pd-aggregate/call_paths.h"

struct tree_node {
	caption_id caption;
	uint32_t depth; /* from 1 */
	struct total weight; /* of its whole subtree */
	uint64_t whole_period; /* what its percentage is of */
	struct branch_stats stats;
};

struct tree_nodes {
	const struct tree_node *items; /* in drawing order */
	size_t count;
};

struct call_tree;

struct call_tree *call_tree_new(const struct call_paths *paths, const struct graph_spec *spec);
void call_tree_free(struct call_tree *tree);
DEFINE_AUTO(call_tree)

/* The result lasts until the next call. In the flat and folded styles, each whole path is a run of
 * depths 1, 2, ... with one weight. */
struct tree_nodes call_tree_build(struct call_tree *tree, struct stretches stretches,
				  uint64_t event_period);

static inline bool reaches_percent(uint64_t period, uint64_t whole, double percent)
{
	return 100.0 * period >= percent * whole;
}

#endif
