#include "cmd/pd-aggregate/call_tree.h"

/* What is left of one stretch. */
struct walk {
	const step_id *steps;
	uint32_t at, left;
	uint32_t chain;
	uint32_t group;
	struct weight weight;
};

/* A node, and the walks that pass through it. */
struct group {
	struct tree_node node;
	size_t first, count;
};

#define ENDED UINT32_MAX

/* A chain of the flat style: its nodes in call_tree.flat. */
struct flat_chain {
	size_t first, count;
	uint64_t period;
};

struct call_tree {
	const struct profile *profile;
	const struct graph_spec *spec;
	uint64_t event_period;
	VEC(struct walk) walks, divided;
	VEC(struct group) groups, pending;
	VEC(uint32_t) group_of_label; /* plus one; all 0 between calls */
	VEC(size_t) next_of_group;
	VEC(struct tree_node) nodes, flat;
	VEC(struct flat_chain) flat_chains;
};

struct call_tree *call_tree_new(const struct profile *profile, const struct graph_spec *spec)
{
	struct call_tree *tree = xcalloc(1, sizeof(*tree));
	tree->profile = profile;
	tree->spec = spec;
	vec_at(&tree->group_of_label, profile->steps->labels.count);
	return tree;
}

void call_tree_free(struct call_tree *tree)
{
	if (!tree)
		return;
	vec_release(&tree->walks);
	vec_release(&tree->divided);
	vec_release(&tree->groups);
	vec_release(&tree->pending);
	vec_release(&tree->group_of_label);
	vec_release(&tree->next_of_group);
	vec_release(&tree->nodes);
	vec_release(&tree->flat);
	vec_release(&tree->flat_chains);
	free(tree);
}

static void add_stats(const struct call_tree *tree, struct branch_stats *sum, uint32_t chain,
		      uint32_t at)
{
	branch_stats_add(sum, &tree->profile->chains.items[chain].stats[at / 2], 1);
}

/* Takes one step along each of the parent's walks, and sums them by label. */
static void advance(struct call_tree *tree, const struct group *parent)
{
	const struct step *steps = tree->profile->steps->all.items;
	int direction = tree->spec->order == ORDER_CALLER ? -1 : 1;
	tree->groups.count = 0;
	struct walk *walk = tree->walks.items + parent->first;
	for (const struct walk *end = walk + parent->count; walk < end; walk++) {
		if (!walk->left) {
			walk->group = ENDED;
			continue;
		}
		const struct step *step = &steps[walk->steps[walk->at]];
		uint32_t *known = &tree->group_of_label.items[step->label];
		if (unlikely(!*known)) {
			vec_push(&tree->groups, (struct group){ .node.label = step->label });
			*known = tree->groups.count;
		}
		walk->group = *known - 1;
		struct group *group = &tree->groups.items[walk->group];
		group->count++;
		group->node.weight.samples += walk->weight.samples;
		group->node.weight.period += walk->weight.period;
		if (step->is_source)
			add_stats(tree, &group->node.stats, walk->chain, walk->at);
		walk->at += direction;
		walk->left--;
	}
	vec_each(&tree->groups, group)
		tree->group_of_label.items[group->node.label] = 0;
}

static int lightest_first(const void *left, const void *right, void *context)
{
	const struct tree_node *a = &((const struct group *)left)->node;
	const struct tree_node *b = &((const struct group *)right)->node;
	const struct steps *steps = ((const struct call_tree *)context)->profile->steps;
	if (a->weight.period != b->weight.period)
		return COMPARE(a->weight.period, b->weight.period);
	return steps_compare_labels(steps, b->label, a->label);
}

/* Drops the groups under the threshold, and gives each of the rest its own range of walks. */
static void divide(struct call_tree *tree, const struct group *parent)
{
	bool fractal = tree->spec->style == GRAPH_FRACTAL;
	uint64_t whole = fractal ? parent->node.weight.period : tree->event_period;
	size_t found = tree->groups.count, kept = 0, next = 0;
	vec_reserve(&tree->next_of_group, found);
	for (size_t i = 0; i < found; i++) {
		struct group *group = &tree->groups.items[i];
		tree->next_of_group.items[i] = SIZE_MAX;
		if (!reaches_percent(group->node.weight.period, whole, tree->spec->threshold))
			continue;
		group->node.depth = parent->node.depth + 1;
		group->node.whole_period = whole;
		group->first = parent->first + next;
		tree->next_of_group.items[i] = next;
		next += group->count;
		tree->groups.items[kept++] = *group;
	}
	tree->groups.count = kept;
	if (!kept || (kept == 1 && next == parent->count))
		return;

	vec_reserve(&tree->divided, next);
	struct walk *walks = tree->walks.items + parent->first;
	for (size_t i = 0; i < parent->count; i++)
		if (walks[i].group != ENDED &&
		    tree->next_of_group.items[walks[i].group] != SIZE_MAX)
			tree->divided.items[tree->next_of_group.items[walks[i].group]++] = walks[i];
	memcpy(walks, tree->divided.items, next * sizeof(*walks));
}

/* The walks that end at a node are one whole chain. */
static void add_flat_chain(struct call_tree *tree, const struct group *end)
{
	struct weight weight = { 0 };
	const struct walk *walks = tree->walks.items + end->first;
	for (size_t i = 0; i < end->count; i++) {
		weight.samples += walks[i].left ? 0 : walks[i].weight.samples;
		weight.period += walks[i].left ? 0 : walks[i].weight.period;
	}
	if (!weight.samples ||
	    !reaches_percent(weight.period, tree->event_period, tree->spec->threshold))
		return;

	size_t first = tree->flat.count, length = end->node.depth;
	vec_push(&tree->flat_chains, (struct flat_chain){ first, length, weight.period });
	vec_at(&tree->flat, first + length - 1);
	int direction = tree->spec->order == ORDER_CALLER ? -1 : 1;
	for (size_t i = 0; i < end->count; i++) {
		for (uint32_t depth = length, at = walks[i].at; depth && !walks[i].left; depth--) {
			at -= direction;
			const struct step *step =
				&tree->profile->steps->all.items[walks[i].steps[at]];
			struct tree_node *node = &tree->flat.items[first + depth - 1];
			*node = (struct tree_node){ step->label, depth, weight, tree->event_period,
						    node->stats };
			if (step->is_source)
				add_stats(tree, &node->stats, walks[i].chain, at);
		}
	}
}

/* Ties keep the order of the tree. */
static int heaviest_chain_first(const void *left, const void *right, void *unused)
{
	(void)unused;
	const struct flat_chain *a = left, *b = right;
	return a->period != b->period ? COMPARE(b->period, a->period) : COMPARE(a->first, b->first);
}

static void list_flat_chains(struct call_tree *tree)
{
	vec_sort(&tree->flat_chains, heaviest_chain_first, NULL);
	vec_each(&tree->flat_chains, chain)
		for (size_t i = 0; i < chain->count; i++)
			vec_push(&tree->nodes, tree->flat.items[chain->first + i]);
	tree->flat.count = tree->flat_chains.count = 0;
}

static struct group start_walks(struct call_tree *tree, const stretch_list *stretches)
{
	struct group root = { .count = stretches->count };
	tree->walks.count = 0;
	vec_each(stretches, stretch) {
		const struct chain *chain = &tree->profile->chains.items[stretch->chain];
		uint32_t skip = tree->spec->order == ORDER_CALLER ? stretch->count - 1 : 0;
		vec_push(&tree->walks, (struct walk){ .steps = chain->steps,
						      .at = stretch->first + skip,
						      .left = stretch->count,
						      .chain = stretch->chain,
						      .weight = chain->weight });
		root.node.weight.period += chain->weight.period;
	}
	return root;
}

struct tree_nodes call_tree_build(struct call_tree *tree, const stretch_list *stretches,
				  uint64_t event_period)
{
	bool flat = tree->spec->style == GRAPH_FLAT || tree->spec->style == GRAPH_FOLDED;
	tree->event_period = event_period;
	tree->nodes.count = 0;
	if (stretches->count)
		vec_push(&tree->pending, start_walks(tree, stretches));
	while (tree->pending.count) {
		struct group group = tree->pending.items[--tree->pending.count];
		if (group.node.depth && flat)
			add_flat_chain(tree, &group);
		else if (group.node.depth)
			vec_push(&tree->nodes, group.node);
		advance(tree, &group);
		divide(tree, &group);
		vec_sort(&tree->groups, lightest_first, tree);
		vec_each(&tree->groups, child)
			vec_push(&tree->pending, *child);
	}
	list_flat_chains(tree);
	return (struct tree_nodes){ tree->nodes.items, tree->nodes.count };
}
