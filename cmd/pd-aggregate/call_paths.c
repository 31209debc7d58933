#include "cmd/pd-aggregate/call_paths.h"

#include "cmd/pd-aggregate/path_order.h"

struct call_paths *call_paths_new(const struct profile *profile, const struct plan *plan,
				  struct rows *rows)
{
	struct call_paths *paths = xmalloc(sizeof(*paths));
	*paths = (struct call_paths){
		.steps = { .profile = profile, .plan = plan, .rows = rows },
		.set = { .backwards = plan->graph.order == ORDER_CALLER },
		.stacks = { .expand = steps_of_frame, .context = &paths->steps },
		.history = plan->history ? history_new(profile->dict) : NULL,
	};
	return paths;
}

void call_paths_free(struct call_paths *paths)
{
	if (!paths)
		return;
	vec_each(&paths->branches, branches)
		free(branches->overflow);
	vec_release(&paths->packed);
	vec_release(&paths->branches);
	path_set_release(&paths->set);
	free(paths->shared);
	steps_release(&paths->steps);
	history_free(paths->history);
	stacks_release(&paths->stacks);
	stack_memo_release(&paths->last_path);
	free(paths);
}

/* The newest branch is item `first` of `size`, and older ones follow in steps of `direction`. */
static void count_branches(struct call_paths *paths, uint32_t path, size_t size, size_t first,
			   ptrdiff_t direction, const struct trace *trace,
			   const struct sample *sample)
{
	const struct traced_branch *branches = trace->branches;
	const size_t count = trace->branch_count;
	struct path_branches *sums = vec_at(&paths->branches, path);
	if (!sums->first_packed) {
		sums->first_packed = paths->packed.count + 1;
		vec_at(&paths->packed, paths->packed.count + size - 1);
	}
	union packed_stats *packed = &paths->packed.items[sums->first_packed - 1];
	if (sample->count == 1 &&
	    sample->branch_count <= MOST_BRANCHES_PACKED - sums->packed_count) {
		sums->packed_count += sample->branch_count;
		for (size_t i = 0; i < count; i++)
			packed_stats_add(&packed[first + i * direction], branches[i].packed);
		return;
	}
	sums->overflow = sums->overflow ?: xcalloc(size, sizeof(*sums->overflow));
	for (size_t i = 0; i < count; i++)
		branch_stats_add_packed(&sums->overflow[first + i * direction], branches[i].packed,
					sample->count);
}

static void propose_draft(struct call_paths *paths, context_id context, place_id own_place)
{
	item_list *draft = &paths->stacks.draft;
	path_set_propose(&paths->set, draft, paths->steps.all.count - 1, context, own_place);
	draft->count = 0;
}

static void add_history(struct call_paths *paths, const struct sample *sample, context_id context,
			place_id own_place)
{
	const struct trace trace = history_fold(paths->history, sample);
	const struct stack *stack = &sample->stack;
	struct stacks *stacks = &paths->stacks;
	stacks_append(stacks, stack->frames, trace.later_frames);
	const size_t newest_source = stacks->draft.count + 1;
	steps_of_branches(&paths->steps, &trace, &stacks->draft);
	stacks_append(stacks, stack->frames + trace.first_older, stack->depth - trace.first_older);

	const size_t length = stacks->draft.count;
	propose_draft(paths, context, own_place);
	const uint32_t path = path_set_accept(&paths->set);
	total_add(&paths->set.all.items[path].cost, total_of(sample));
	const bool backwards = paths->set.backwards;
	const size_t newest = backwards ? length - 1 - newest_source : newest_source;
	if (trace.branch_count)
		count_branches(paths, path, length / 2 + 1, newest / 2, backwards ? -1 : 1, &trace,
			       sample);
}

static void add_waiting_sample(struct call_paths *paths)
{
	if (!paths->waiting_memo)
		return;
	const uint32_t path = path_set_accept(&paths->set);
	total_add(&paths->set.all.items[path].cost, paths->waiting_cost);
	*TAKE(paths->waiting_memo) = path + 1;
}

void call_paths_add(struct call_paths *paths, const struct sample *sample, context_id context,
		    place_id own_place)
{
	if (paths->history) {
		add_history(paths, sample, context, own_place);
		return;
	}
	add_waiting_sample(paths);
	uint32_t *last = stack_memo_at(&paths->last_path, &sample->stack);
	struct call_path *path = *last ? &paths->set.all.items[*last - 1] : NULL;
	if (path && path->context == context && path->own_place == own_place) {
		total_add(&path->cost, total_of(sample));
		return;
	}
	stacks_append(&paths->stacks, sample->stack.frames, sample->stack.depth);
	propose_draft(paths, context, own_place);
	paths->waiting_memo = last;
	paths->waiting_cost = total_of(sample);
}

/* In order, the paths are the leaves of a tree, and whatever neighbours share is done once.
 * Branch statistics belong to single paths, so histories keep their order and share nothing. */
void call_paths_finish(struct call_paths *paths)
{
	struct path_set *set = &paths->set;
	add_waiting_sample(paths);
	path_set_close(set);
	paths->count = set->all.count;
	paths->shared = xcalloc(set->all.count, sizeof(*paths->shared));
	if (paths->steps.plan->children && !paths->history)
		path_order_arrange(set, paths->steps.all.count, paths->shared);
	/* A last record, past the count, holds the cost of all. */
	struct total before = { 0 };
	vec_reserve(&set->all, set->all.count + 1);
	vec_each(&set->all, path) {
		const struct total cost = path->cost;
		path->cost_before = before;
		total_add(&before, cost);
	}
	set->all.items[set->all.count].cost_before = before;
}

void call_paths_add_extra(struct call_paths *paths, uint32_t start, uint32_t length,
			  struct total cost)
{
	vec_reserve(&paths->set.all, paths->set.all.count + 2);
	struct call_path *path = &paths->set.all.items[paths->set.all.count++];
	*path = (struct call_path){ start, length, 0, NO_PLACE, .cost_before = path->cost_before };
	total_add(&cost, path->cost_before);
	path[1].cost_before = cost;
}
