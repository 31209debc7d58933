#include "cmd/pd-aggregate/call_tree.h"

/* Neighbouring chains that are walked as one, for as long as they agree. */
struct walk {
	const step_id *steps;
	uint32_t at, agree_until;
	uint32_t first_chain, chain_count;
	uint32_t group; /* or ENDED */
	struct weight weight;
};

#define ENDED UINT32_MAX

/* A node, and the walks that pass through it. Pending groups are a stack, and so are their walks:
 * those of the group on top are the last in call_tree.walks. */
struct group {
	struct tree_node node;
	size_t first_walk, walk_count;
	uint32_t rank; /* in the order found */
};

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

static struct walk walk_of(const struct profile *profile, struct stretch stretch)
{
	const struct chain *chain = &profile->chains.items[stretch.first_chain];
	const uint32_t *shared = profile->shared_steps.items + stretch.first_chain;
	uint32_t agree_until = chain->length;
	for (uint32_t i = 1; i < stretch.chain_count; i++)
		agree_until = shared[i] < agree_until ? shared[i] : agree_until;
	return (struct walk){
		.steps = chain->steps,
		.at = stretch.start,
		.agree_until = agree_until,
		.first_chain = stretch.first_chain,
		.chain_count = stretch.chain_count,
		.weight = profile_weigh(profile, stretch.first_chain, stretch.chain_count),
	};
}

/* Parts the top group's walks whose chains are about to differ. */
static void split_walks(struct call_tree *tree, size_t first)
{
	const uint32_t *shared = tree->profile->shared_steps.items;
	for (size_t i = first, count = tree->walks.count; i < count; i++) {
		struct walk whole = tree->walks.items[i];
		if (whole.at < whole.agree_until || whole.chain_count == 1)
			continue;
		uint32_t end = whole.first_chain + whole.chain_count;
		for (uint32_t chain = end - 1; chain > whole.first_chain; chain--) {
			if (shared[chain] > whole.at)
				continue;
			vec_push(&tree->walks,
				 walk_of(tree->profile,
					 (struct stretch){ chain, end - chain, whole.at }));
			end = chain;
		}
		struct stretch rest = { whole.first_chain, end - whole.first_chain, whole.at };
		tree->walks.items[i] = walk_of(tree->profile, rest);
	}
}

/* Takes one step along each of the top group's walks, and sums them by label. */
static void advance(struct call_tree *tree, size_t first)
{
	const struct step *steps = tree->profile->steps->all.items;
	tree->groups.count = 0;
	struct walk *walk = tree->walks.items + first;
	for (const struct walk *end = tree->walks.items + tree->walks.count; walk < end; walk++) {
		if (walk->at == walk->agree_until) {
			walk->group = ENDED;
			continue;
		}
		const struct step *step = &steps[walk->steps[walk->at]];
		uint32_t *known = &tree->group_of_label.items[step->label];
		if (unlikely(!*known)) {
			vec_push(&tree->groups, (struct group){ .node.label = step->label,
								.rank = tree->groups.count });
			*known = tree->groups.count;
		}
		walk->group = *known - 1;
		struct group *group = &tree->groups.items[walk->group];
		group->walk_count++;
		group->node.weight.samples += walk->weight.samples;
		group->node.weight.period += walk->weight.period;
		if (step->is_source)
			chain_add_stats(&tree->profile->chains.items[walk->first_chain], walk->at,
					&group->node.stats);
		walk->at++;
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

static void drop_light_groups(struct call_tree *tree, const struct tree_node *parent)
{
	uint64_t whole =
		tree->spec->style == GRAPH_FRACTAL ? parent->weight.period : tree->event_period;
	size_t kept = 0;
	tree->next_of_group.count = 0;
	vec_each(&tree->groups, group) {
		vec_push(&tree->next_of_group, SIZE_MAX);
		group->node.depth = parent->depth + 1;
		group->node.whole_period = whole;
		if (reaches_percent(group->node.weight.period, whole, tree->spec->threshold))
			tree->groups.items[kept++] = *group;
	}
	tree->groups.count = kept;
}

/* Puts the parent's children, with their walks, in its place on the stacks; the heaviest on top. */
static void divide(struct call_tree *tree, const struct group *parent)
{
	drop_light_groups(tree, &parent->node);
	vec_sort(&tree->groups, lightest_first, tree);
	size_t *next_of = tree->next_of_group.items, kept = 0;
	vec_each(&tree->groups, group) {
		group->first_walk = parent->first_walk + kept;
		next_of[group->rank] = kept;
		kept += group->walk_count;
		vec_push(&tree->pending, *group);
	}
	struct walk *walks = tree->walks.items + parent->first_walk;
	size_t count = tree->walks.count - parent->first_walk;
	tree->walks.count = parent->first_walk + kept;
	if (!kept || (tree->groups.count == 1 && kept == count))
		return;

	vec_reserve(&tree->divided, kept);
	for (size_t i = 0; i < count; i++)
		if (walks[i].group != ENDED && next_of[walks[i].group] != SIZE_MAX)
			tree->divided.items[next_of[walks[i].group]++] = walks[i];
	memcpy(walks, tree->divided.items, kept * sizeof(*walks));
}

/* The walks that end at the top group's node are one whole chain. */
static void add_flat_chain(struct call_tree *tree, const struct group *top)
{
	struct weight weight = { 0 };
	const struct walk *walks = tree->walks.items + top->first_walk;
	size_t count = tree->walks.count - top->first_walk;
	for (const struct walk *walk = walks; walk < walks + count; walk++) {
		weight.samples += walk->at == walk->agree_until ? walk->weight.samples : 0;
		weight.period += walk->at == walk->agree_until ? walk->weight.period : 0;
	}
	if (!weight.samples ||
	    !reaches_percent(weight.period, tree->event_period, tree->spec->threshold))
		return;

	size_t first = tree->flat.count, length = top->node.depth;
	vec_push(&tree->flat_chains, (struct flat_chain){ first, length, weight.period });
	vec_at(&tree->flat, first + length - 1);
	for (const struct walk *walk = walks; walk < walks + count; walk++) {
		for (uint32_t i = 0; i < length && walk->at == walk->agree_until; i++) {
			uint32_t at = walk->at - length + i;
			const struct step *step = &tree->profile->steps->all.items[walk->steps[at]];
			struct tree_node *node = &tree->flat.items[first + i];
			*node = (struct tree_node){ step->label, i + 1, weight, tree->event_period,
						    node->stats };
			if (step->is_source)
				chain_add_stats(&tree->profile->chains.items[walk->first_chain], at,
						&node->stats);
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

struct tree_nodes call_tree_build(struct call_tree *tree, const stretch_list *stretches,
				  uint64_t event_period)
{
	bool flat = tree->spec->style == GRAPH_FLAT || tree->spec->style == GRAPH_FOLDED;
	tree->event_period = event_period;
	tree->nodes.count = 0;
	struct group root = { 0 };
	vec_each(stretches, stretch) {
		struct walk walk = walk_of(tree->profile, *stretch);
		root.node.weight.period += walk.weight.period;
		vec_push(&tree->walks, walk);
	}
	if (stretches->count)
		vec_push(&tree->pending, root);

	while (tree->pending.count) {
		struct group top = tree->pending.items[--tree->pending.count];
		split_walks(tree, top.first_walk);
		if (top.node.depth && flat)
			add_flat_chain(tree, &top);
		else if (top.node.depth)
			vec_push(&tree->nodes, top.node);
		advance(tree, top.first_walk);
		divide(tree, &top);
	}
	list_flat_chains(tree);
	return (struct tree_nodes){ tree->nodes.items, tree->nodes.count };
}
