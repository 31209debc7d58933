#include "cmd/pd-aggregate/call_tree.h"

/* Neighbouring paths that are followed as one, for as long as they agree. */
struct bundle {
	uint32_t at, agree_until; /* in the list of all steps, and within the first path */
	uint32_t first_path, path_count;
	uint32_t group; /* or ENDED */
};

#define ENDED UINT32_MAX
/* The paths of a row lie far apart, so loops ask for those that are this far ahead. */
#define PREFETCH_DISTANCE 16

/* A node, and the bundles that pass through it. Pending groups are a stack, and so are their
 * bundles: those of the group on top are the last in call_tree.bundles. */
struct group {
	struct tree_node node;
	size_t first_bundle, bundle_count;
	uint32_t rank; /* in the order found */
	bool may_split; /* the paths of one of its bundles are about to differ */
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
	VEC(struct bundle) bundles;
	VEC(struct group) groups, pending;
	VEC(uint32_t) group_of_caption; /* plus one; all 0 between calls */
	VEC(uint32_t) new_rank; /* of each group, or ENDED if it was dropped */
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
	vec_release(&tree->groups);
	vec_release(&tree->pending);
	vec_release(&tree->group_of_caption);
	vec_release(&tree->new_rank);
	vec_release(&tree->next_of_group);
	vec_release(&tree->nodes);
	vec_release(&tree->flat);
	vec_release(&tree->flat_paths);
	free(tree);
}

static inline struct bundle bundle_of(const struct call_paths *paths, struct stretch stretch)
{
	const struct call_path *path = &paths->set.all.items[stretch.first_path];
	const uint32_t *shared = paths->shared;
	uint32_t agreed = path->length;
	for (uint32_t i = stretch.first_path + 1; i < stretch.first_path + stretch.path_count; i++)
		agreed = shared[i] < agreed ? shared[i] : agreed;
	return (struct bundle){
		.at = path->start + stretch.start,
		.agree_until = path->start + agreed,
		.first_path = stretch.first_path,
		.path_count = stretch.path_count,
	};
}

static inline struct total weight_of(const struct call_tree *tree, const struct bundle *bundle)
{
	return call_paths_cost(tree->paths,
			       (struct stretch){ bundle->first_path, bundle->path_count, 0 });
}

static inline const struct step *step_at(const struct call_tree *tree, uint32_t at)
{
	return &tree->paths->steps.all.items[packed_list_get(&tree->paths->set.steps, at)];
}

/* Parts the top group's bundles whose paths are about to differ. */
static void split_bundles(struct call_tree *tree, size_t first)
{
	const struct call_paths *paths = tree->paths;
	for (size_t i = first, count = tree->bundles.count; i < count; i++) {
		const struct bundle whole = tree->bundles.items[i];
		if (whole.at < whole.agree_until || whole.path_count == 1)
			continue;
		const uint32_t step = whole.at - paths->set.all.items[whole.first_path].start;
		uint32_t end = whole.first_path + whole.path_count;
		for (uint32_t path = end - 1; path > whole.first_path; path--) {
			if (paths->shared[path] > step)
				continue;
			vec_push(&tree->bundles,
				 bundle_of(paths, (struct stretch){ path, end - path, step }));
			end = path;
		}
		const struct stretch rest = { whole.first_path, end - whole.first_path, step };
		tree->bundles.items[i] = bundle_of(paths, rest);
	}
}

/* Takes one step along each of the top group's bundles, and sums them by caption. */
static void advance(struct call_tree *tree, size_t first)
{
	const struct path_set *set = &tree->paths->set;
	tree->groups.count = 0;
	struct bundle *bundle = tree->bundles.items + first;
	for (const struct bundle *end = tree->bundles.items + tree->bundles.count; bundle < end;
	     bundle++) {
		if (end - bundle > PREFETCH_DISTANCE) {
			const struct bundle *later = bundle + PREFETCH_DISTANCE;
			__builtin_prefetch(packed_list_address(&set->steps, later->at));
			__builtin_prefetch(&set->all.items[later->first_path + later->path_count]);
			__builtin_prefetch(&set->all.items[later->first_path]);
		}
		if (bundle->at == bundle->agree_until) {
			bundle->group = ENDED;
			continue;
		}
		const struct step *step = step_at(tree, bundle->at);
		uint32_t *known = &tree->group_of_caption.items[step->caption];
		if (unlikely(!*known)) {
			vec_push(&tree->groups, (struct group){ .node.caption = step->caption,
								.rank = tree->groups.count });
			*known = tree->groups.count;
		}
		bundle->group = *known - 1;
		struct group *group = &tree->groups.items[bundle->group];
		group->bundle_count++;
		total_add(&group->node.weight, weight_of(tree, bundle));
		if (step->is_source)
			call_paths_add_stats(tree->paths, bundle->first_path, bundle->at,
					     &group->node.stats);
		bundle->at++;
		group->may_split |= (bundle->at == bundle->agree_until) & (bundle->path_count > 1);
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
	tree->new_rank.count = 0;
	vec_each(&tree->groups, group) {
		vec_push(&tree->new_rank, ENDED);
		group->node.depth = parent->depth + 1;
		group->node.whole_period = whole;
		if (reaches_percent(group->node.weight.period, whole, tree->spec->threshold))
			tree->groups.items[kept++] = *group;
	}
	tree->groups.count = kept;
}

/* Keeps the bundles of the groups that are left, and gives each its group's new rank. */
static void drop_bundles(struct call_tree *tree, size_t first)
{
	struct bundle *bundles = tree->bundles.items;
	size_t kept = first;
	for (size_t i = first; i < tree->bundles.count; i++) {
		const uint32_t old = bundles[i].group;
		const uint32_t rank = old == ENDED ? ENDED : tree->new_rank.items[old];
		bundles[kept] = bundles[i];
		bundles[kept].group = rank;
		kept += rank != ENDED;
	}
	tree->bundles.count = kept;
}

/* In place, as one row may have a bundle for every path. What is left over is the last group's. */
static void gather_bundles(struct call_tree *tree)
{
	struct bundle *bundles = tree->bundles.items;
	size_t *next_of = tree->next_of_group.items;
	for (size_t rank = 0; rank + 1 < tree->groups.count; rank++) {
		const size_t end = tree->groups.items[rank + 1].first_bundle;
		while (next_of[rank] < end) {
			for (size_t i = next_of[rank]; i < end; i++) {
				const size_t to = next_of[bundles[i].group]++;
				SWAP(bundles[i], bundles[to]);
			}
		}
	}
}

/* Puts the parent's children, with their bundles, in its place on the stacks; the heaviest on top.
 */
static void divide(struct call_tree *tree, const struct group *parent)
{
	drop_light_groups(tree, &parent->node);
	vec_sort(&tree->groups, lightest_first, tree);
	size_t end = parent->first_bundle;
	tree->next_of_group.count = 0;
	vec_each(&tree->groups, group) {
		group->first_bundle = end;
		end += group->bundle_count;
		tree->new_rank.items[group->rank] = tree->next_of_group.count;
		vec_push(&tree->next_of_group, group->first_bundle);
		vec_push(&tree->pending, *group);
	}
	if (!tree->groups.count || (tree->groups.count == 1 && end == tree->bundles.count)) {
		tree->bundles.count = end;
		return;
	}
	drop_bundles(tree, parent->first_bundle);
	gather_bundles(tree);
}

/* The bundles that end at the top group's node are one whole path. */
static void add_flat_path(struct call_tree *tree, const struct group *top)
{
	struct total weight = { 0 };
	const struct bundle *bundles = tree->bundles.items + top->first_bundle;
	size_t count = tree->bundles.count - top->first_bundle;
	for (const struct bundle *bundle = bundles; bundle < bundles + count; bundle++)
		if (bundle->at == bundle->agree_until)
			total_add(&weight, weight_of(tree, bundle));
	if (!weight.samples ||
	    !reaches_percent(weight.period, tree->event_period, tree->spec->threshold))
		return;

	size_t first = tree->flat.count, length = top->node.depth;
	vec_push(&tree->flat_paths, (struct flat_path){ first, length, weight.period });
	vec_at(&tree->flat, first + length - 1);
	for (const struct bundle *bundle = bundles; bundle < bundles + count; bundle++) {
		for (uint32_t i = 0; i < length && bundle->at == bundle->agree_until; i++) {
			uint32_t at = bundle->at - length + i;
			const struct step *step = step_at(tree, at);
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

struct tree_nodes call_tree_build(struct call_tree *tree, struct stretches stretches,
				  uint64_t event_period)
{
	bool flat = tree->spec->style == GRAPH_FLAT || tree->spec->style == GRAPH_FOLDED;
	tree->event_period = event_period;
	tree->nodes.count = 0;
	struct group root = { .may_split = true };
	const struct call_path *all = tree->paths->set.all.items;
	vec_reserve(&tree->bundles, stretches.count);
	for (size_t i = 0; i < stretches.count; i++) {
		if (i + PREFETCH_DISTANCE < stretches.count)
			__builtin_prefetch(&all[stretches.items[i + PREFETCH_DISTANCE].first_path]);
		root.node.weight.period += call_paths_cost(tree->paths, stretches.items[i]).period;
		tree->bundles.items[i] = bundle_of(tree->paths, stretches.items[i]);
	}
	tree->bundles.count = stretches.count;
	if (stretches.count)
		vec_push(&tree->pending, root);

	while (tree->pending.count) {
		struct group top = tree->pending.items[--tree->pending.count];
		if (top.may_split)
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
