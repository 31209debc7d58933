#include "cmd/pd-aggregate/call_tree.h"

/* Neighbouring paths that are followed as one, for as long as they agree. */
struct bundle {
	const step_id *steps;
	uint32_t at, agree_until;
	uint32_t first_path, path_count;
	uint32_t group; /* or ENDED */
	struct total weight;
};

#define ENDED UINT32_MAX

/* A node, and the bundles that pass through it. Pending groups are a stack, and so are their
 * bundles: those of the group on top are the last in call_tree.bundles. */
struct group {
	struct tree_node node;
	size_t first_bundle, bundle_count;
	uint32_t rank; /* in the order found */
};

/* A path of the flat style: its nodes in call_tree.flat. */
struct flat_path {
	size_t first, count;
	uint64_t period;
};

struct call_tree {
	const struct call_paths *paths;
	const struct graph_spec *spec;
	uint64_t event_period;
	VEC(struct bundle) bundles, divided;
	VEC(struct group) groups, pending;
	VEC(uint32_t) group_of_caption; /* plus one; all 0 between calls */
	VEC(size_t) next_of_group;
	VEC(struct tree_node) nodes, flat;
	VEC(struct flat_path) flat_paths;
};

struct call_tree *call_tree_new(const struct call_paths *paths, const struct graph_spec *spec)
{
	struct call_tree *tree = xcalloc(1, sizeof(*tree));
	tree->paths = paths;
	tree->spec = spec;
	vec_at(&tree->group_of_caption, paths->steps.captions.keys.count);
	return tree;
}

void call_tree_free(struct call_tree *tree)
{
	if (!tree)
		return;
	vec_release(&tree->bundles);
	vec_release(&tree->divided);
	vec_release(&tree->groups);
	vec_release(&tree->pending);
	vec_release(&tree->group_of_caption);
	vec_release(&tree->next_of_group);
	vec_release(&tree->nodes);
	vec_release(&tree->flat);
	vec_release(&tree->flat_paths);
	free(tree);
}

static struct bundle bundle_of(const struct call_paths *paths, struct stretch stretch)
{
	const struct call_path *path = &paths->all.items[stretch.first_path];
	uint32_t agree_until = path->length;
	for (uint32_t i = 1; i < stretch.path_count; i++)
		agree_until = path[i].shared < agree_until ? path[i].shared : agree_until;
	return (struct bundle){
		.steps = path->steps,
		.at = stretch.start,
		.agree_until = agree_until,
		.first_path = stretch.first_path,
		.path_count = stretch.path_count,
		.weight = call_paths_cost(paths, stretch),
	};
}

/* Parts the top group's bundles whose paths are about to differ. */
static void split_bundles(struct call_tree *tree, size_t first)
{
	for (size_t i = first, count = tree->bundles.count; i < count; i++) {
		struct bundle whole = tree->bundles.items[i];
		if (whole.at < whole.agree_until || whole.path_count == 1)
			continue;
		uint32_t end = whole.first_path + whole.path_count;
		for (uint32_t path = end - 1; path > whole.first_path; path--) {
			if (tree->paths->all.items[path].shared > whole.at)
				continue;
			vec_push(&tree->bundles,
				 bundle_of(tree->paths,
					   (struct stretch){ path, end - path, whole.at }));
			end = path;
		}
		struct stretch rest = { whole.first_path, end - whole.first_path, whole.at };
		tree->bundles.items[i] = bundle_of(tree->paths, rest);
	}
}

/* Takes one step along each of the top group's bundles, and sums them by caption. */
static void advance(struct call_tree *tree, size_t first)
{
	const struct step *steps = tree->paths->steps.all.items;
	tree->groups.count = 0;
	struct bundle *bundle = tree->bundles.items + first;
	for (const struct bundle *end = tree->bundles.items + tree->bundles.count; bundle < end;
	     bundle++) {
		if (bundle->at == bundle->agree_until) {
			bundle->group = ENDED;
			continue;
		}
		const struct step *step = &steps[bundle->steps[bundle->at]];
		uint32_t *known = &tree->group_of_caption.items[step->caption];
		if (unlikely(!*known)) {
			vec_push(&tree->groups, (struct group){ .node.caption = step->caption,
								.rank = tree->groups.count });
			*known = tree->groups.count;
		}
		bundle->group = *known - 1;
		struct group *group = &tree->groups.items[bundle->group];
		group->bundle_count++;
		total_add(&group->node.weight, bundle->weight);
		if (step->is_source)
			call_paths_add_stats(tree->paths, bundle->first_path, bundle->at,
					     &group->node.stats);
		bundle->at++;
	}
	vec_each(&tree->groups, group)
		tree->group_of_caption.items[group->node.caption] = 0;
}

static int lightest_first(const void *left, const void *right, void *context)
{
	const struct tree_node *a = &((const struct group *)left)->node;
	const struct tree_node *b = &((const struct group *)right)->node;
	const struct steps *steps = &((const struct call_tree *)context)->paths->steps;
	if (a->weight.period != b->weight.period)
		return COMPARE(a->weight.period, b->weight.period);
	return steps_compare_captions(steps, b->caption, a->caption);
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

/* Puts the parent's children, with their bundles, in its place on the stacks; the heaviest on top.
 */
static void divide(struct call_tree *tree, const struct group *parent)
{
	drop_light_groups(tree, &parent->node);
	vec_sort(&tree->groups, lightest_first, tree);
	size_t *next_of = tree->next_of_group.items, kept = 0;
	vec_each(&tree->groups, group) {
		group->first_bundle = parent->first_bundle + kept;
		next_of[group->rank] = kept;
		kept += group->bundle_count;
		vec_push(&tree->pending, *group);
	}
	struct bundle *bundles = tree->bundles.items + parent->first_bundle;
	size_t count = tree->bundles.count - parent->first_bundle;
	tree->bundles.count = parent->first_bundle + kept;
	if (!kept || (tree->groups.count == 1 && kept == count))
		return;

	vec_reserve(&tree->divided, kept);
	for (size_t i = 0; i < count; i++)
		if (bundles[i].group != ENDED && next_of[bundles[i].group] != SIZE_MAX)
			tree->divided.items[next_of[bundles[i].group]++] = bundles[i];
	memcpy(bundles, tree->divided.items, kept * sizeof(*bundles));
}

/* The bundles that end at the top group's node are one whole path. */
static void add_flat_path(struct call_tree *tree, const struct group *top)
{
	struct total weight = { 0 };
	const struct bundle *bundles = tree->bundles.items + top->first_bundle;
	size_t count = tree->bundles.count - top->first_bundle;
	for (const struct bundle *bundle = bundles; bundle < bundles + count; bundle++)
		if (bundle->at == bundle->agree_until)
			total_add(&weight, bundle->weight);
	if (!weight.samples ||
	    !reaches_percent(weight.period, tree->event_period, tree->spec->threshold))
		return;

	size_t first = tree->flat.count, length = top->node.depth;
	vec_push(&tree->flat_paths, (struct flat_path){ first, length, weight.period });
	vec_at(&tree->flat, first + length - 1);
	for (const struct bundle *bundle = bundles; bundle < bundles + count; bundle++) {
		for (uint32_t i = 0; i < length && bundle->at == bundle->agree_until; i++) {
			uint32_t at = bundle->at - length + i;
			const struct step *step = &tree->paths->steps.all.items[bundle->steps[at]];
			struct tree_node *node = &tree->flat.items[first + i];
			*node = (struct tree_node){ step->caption, i + 1, weight,
						    tree->event_period, node->stats };
			if (step->is_source)
				call_paths_add_stats(tree->paths, bundle->first_path, at,
						     &node->stats);
		}
	}
}

/* Ties keep the order of the tree. */
static int heaviest_path_first(const void *left, const void *right, void *unused)
{
	(void)unused;
	const struct flat_path *a = left, *b = right;
	return a->period != b->period ? COMPARE(b->period, a->period) : COMPARE(a->first, b->first);
}

static void list_flat_paths(struct call_tree *tree)
{
	vec_sort(&tree->flat_paths, heaviest_path_first, NULL);
	vec_each(&tree->flat_paths, path)
		for (size_t i = 0; i < path->count; i++)
			vec_push(&tree->nodes, tree->flat.items[path->first + i]);
	tree->flat.count = tree->flat_paths.count = 0;
}

struct tree_nodes call_tree_build(struct call_tree *tree, const stretch_list *stretches,
				  uint64_t event_period)
{
	bool flat = tree->spec->style == GRAPH_FLAT || tree->spec->style == GRAPH_FOLDED;
	tree->event_period = event_period;
	tree->nodes.count = 0;
	struct group root = { 0 };
	vec_each(stretches, stretch) {
		struct bundle bundle = bundle_of(tree->paths, *stretch);
		root.node.weight.period += bundle.weight.period;
		vec_push(&tree->bundles, bundle);
	}
	if (stretches->count)
		vec_push(&tree->pending, root);

	while (tree->pending.count) {
		struct group top = tree->pending.items[--tree->pending.count];
		split_bundles(tree, top.first_bundle);
		if (top.node.depth && flat)
			add_flat_path(tree, &top);
		else if (top.node.depth)
			vec_push(&tree->nodes, top.node);
		advance(tree, top.first_bundle);
		divide(tree, &top);
	}
	list_flat_paths(tree);
	return (struct tree_nodes){ tree->nodes.items, tree->nodes.count };
}
