#include "cmd/pd-aggregate/call_paths.h"

struct call_paths *call_paths_new(const struct profile *profile, const struct plan *plan,
				  struct rows *rows)
{
	struct call_paths *paths = xmalloc(sizeof(*paths));
	*paths = (struct call_paths){
		.steps = { .profile = profile, .plan = plan, .rows = rows },
		.stacks = { .expand = steps_of_frame,
			    .context = &paths->steps,
			    .root_first = plan->graph.order == ORDER_CALLER },
		.history = plan->history ? history_new(profile->dict) : NULL,
	};
	return paths;
}

void call_paths_free(struct call_paths *paths)
{
	if (!paths)
		return;
	vec_each(&paths->branches, branches) {
		free(branches->packed);
		free(branches->overflow);
	}
	vec_release(&paths->branches);
	vec_release(&paths->all);
	vec_release(&paths->cost_before);
	steps_release(&paths->steps);
	history_free(paths->history);
	stacks_release(&paths->stacks);
	stack_sums_release(&paths->sums);
	free(paths);
}

/* The newest branch is item `first` of `size`, and older ones follow in steps of `direction`. */
static void count_branches(struct path_branches *sums, size_t size, size_t first,
			   ptrdiff_t direction, const struct trace *trace,
			   const struct sample *sample)
{
	const struct traced_branch *branches = trace->branches;
	const size_t count = trace->branch_count;
	union packed_stats *packed = sums->packed = sums->packed ?: xcalloc(size, sizeof(*packed));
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

static void add_history(struct call_paths *paths, const struct sample *sample, uint64_t group)
{
	const struct trace trace = history_fold(paths->history, sample);
	const struct stack *stack = &sample->stack;
	struct stacks *stacks = &paths->stacks;
	stacks_append(stacks, stack->frames, trace.later_frames);
	const size_t newest_source = stacks->draft.count + 1;
	steps_of_branches(&paths->steps, &trace, &stacks->draft);
	stacks_append(stacks, stack->frames + trace.first_older, stack->depth - trace.first_older);

	const size_t length = stacks->draft.count;
	const uint32_t path =
		stack_sums_add(&paths->sums, stacks_keep_draft(stacks), group, sample);
	const size_t newest = stacks->root_first ? length - 1 - newest_source : newest_source;
	if (trace.branch_count)
		count_branches(vec_at(&paths->branches, path), length / 2 + 1, newest / 2,
			       stacks->root_first ? -1 : 1, &trace, sample);
}

void call_paths_add(struct call_paths *paths, const struct sample *sample, context_id context,
		    place_id own_place)
{
	const uint64_t group = (uint64_t)context << 32 | own_place;
	if (paths->history)
		add_history(paths, sample, group);
	else
		stack_sums_add(&paths->sums, stacks_add(&paths->stacks, &sample->stack), group,
			       sample);
}

static int by_context_and_steps(const void *left, const void *right, void *unused)
{
	(void)unused;
	const struct call_path *a = left, *b = right;
	const size_t length = a->length < b->length ? a->length : b->length;
	return COMPARE(a->context, b->context)
		       ?: memcmp(a->steps, b->steps, length * sizeof(step_id)) ?: COMPARE(a->length, b->length);
}

static uint32_t count_shared_steps(const struct call_path *a, const struct call_path *b)
{
	uint32_t count = 0, most = a->length < b->length ? a->length : b->length;
	while (count < most && a->steps[count] == b->steps[count])
		count++;
	return a->context == b->context ? count : 0;
}

/* In order, the paths are the leaves of a tree, and whatever neighbours share is done once.
 * Branch statistics belong to single paths, so histories keep their order and share nothing. */
void call_paths_finish(struct call_paths *paths)
{
	vec_reserve(&paths->all, paths->sums.all.count);
	vec_each(&paths->sums.all, sum) {
		const struct stack_items steps = stacks_get(&paths->stacks, sum->stack);
		vec_push(&paths->all,
			 (struct call_path){ steps.items, steps.count, 0, sum->group >> 32,
					     (place_id)sum->group, sum->total });
	}
	stack_sums_release(&paths->sums);
	const bool share = paths->steps.plan->children && !paths->history;
	if (share)
		vec_sort(&paths->all, by_context_and_steps, NULL);
	struct total before = { 0 };
	vec_each(&paths->all, path) {
		path->shared =
			share && path != paths->all.items ? count_shared_steps(path - 1, path) : 0;
		vec_push(&paths->cost_before, before);
		total_add(&before, path->cost);
	}
	vec_push(&paths->cost_before, before);
}
