#include "cmd/pd-aggregate/profile.h"

#include "common/profile/query.h"

struct profile *profile_new(struct dictionary *dict, struct query *query,
			    const struct options *options)
{
	struct profile *profile = xmalloc(sizeof(*profile));
	*profile = (struct profile){ .dict = dict, .query = query, .options = options };
	profile->rows = rows_new(dict, &options->keys);
	profile->steps = steps_new(dict, profile->rows, query, options);
	profile->history = options->history ? history_new(dict) : NULL;
	return profile;
}

void profile_free(struct profile *profile)
{
	if (!profile)
		return;
	rows_free(profile->rows);
	steps_free(profile->steps);
	history_free(profile->history);
	vec_each(&profile->weights, row)
		vec_release(&row->stretches);
	vec_release(&profile->weights);
	vec_each(&profile->chains, chain) {
		free(chain->tallies);
		free(chain->stats);
	}
	vec_release(&profile->chains);
	vec_release(&profile->shared_steps);
	vec_release(&profile->weight_before);
	interner_release(&profile->paths);
	stack_memo_release(&profile->path_of_stack);
	pairmap_release(&profile->chain_index);
	vec_release(&profile->last_chain_of_path);
	vec_release(&profile->path);
	free(profile);
}

static bool is_root_first(const struct profile *profile)
{
	return profile->options->graph.order == ORDER_CALLER;
}

/* Takes profile->path, which is leaf first. */
static uint32_t keep_path(struct profile *profile)
{
	step_id *steps = profile->path.items;
	size_t count = profile->path.count;
	if (is_root_first(profile))
		array_reverse(steps, count);
	return interner_add(&profile->paths, steps, count * sizeof(*steps));
}

static uint32_t path_of_stack(struct profile *profile, const struct stack *stack)
{
	uint32_t *known = stack_memo_at(&profile->path_of_stack, stack);
	if (*known)
		return *known - 1;
	profile->path.count = 0;
	for (uint32_t i = 0; i < stack->depth; i++)
		steps_append(profile->steps, stack->frames[i], &profile->path);
	*known = keep_path(profile) + 1;
	return *known - 1;
}

static struct chain *chain_of(struct profile *profile, uint32_t path, context_id context,
			      place_id own_place)
{
	/* Most paths have one chain, which then needs no entry in the index. */
	uint32_t *last = vec_at(&profile->last_chain_of_path, path);
	if (*last) {
		struct chain *chain = &profile->chains.items[*last - 1];
		if (chain->context == context && chain->own_place == own_place)
			return chain;
		pairmap_put(&profile->chain_index,
			    (uint64_t)chain->context << 32 | chain->own_place, path, *last);
		*last = pairmap_get(&profile->chain_index, (uint64_t)context << 32 | own_place,
				    path);
	}
	if (!*last) {
		struct interned steps = profile->paths.keys.items[path];
		vec_push(&profile->chains, (struct chain){ .steps = steps.bytes,
							   .length = steps.size / sizeof(step_id),
							   .context = context,
							   .own_place = own_place });
		*last = profile->chains.count;
	}
	return &profile->chains.items[*last - 1];
}

/* Statistics lie in drawing order, from item `first` on in steps of `direction`. */
static void count_branches(struct chain *chain, const struct trace *trace, size_t first,
			   ptrdiff_t direction, const struct sample *sample)
{
	const size_t size = chain->length / 2 + 1, count = trace->branch_count;
	const struct traced_branch *branches = trace->branches;
	if (!chain->tallies)
		chain->tallies = xcalloc(size, sizeof(*chain->tallies));
	if (sample->count == 1 &&
	    sample->branch_count <= TALLY_MOST_BRANCHES - chain->branches_tallied) {
		chain->branches_tallied += sample->branch_count;
		union branch_tally *tallies = chain->tallies;
		for (size_t i = 0; i < count; i++)
			branch_tally_add(&tallies[first + i * direction], branches[i].tally);
		return;
	}
	if (!chain->stats)
		chain->stats = xcalloc(size, sizeof(*chain->stats));
	for (size_t i = 0; i < count; i++)
		branch_stats_count(&chain->stats[first + i * direction], branches[i].tally,
				   sample->count);
}

static struct chain *add_history(struct profile *profile, const struct sample *sample,
				 context_id context, place_id own_place)
{
	const struct trace trace = history_fold(profile->history, sample);
	const struct stack *stack = &sample->stack;
	profile->path.count = 0;
	for (uint32_t i = 0; i < trace.later_frames; i++)
		steps_append(profile->steps, stack->frames[i], &profile->path);
	const size_t newest_source = profile->path.count + 1;
	steps_append_branches(profile->steps, &trace, &profile->path);
	for (uint32_t i = trace.first_older; i < stack->depth; i++)
		steps_append(profile->steps, stack->frames[i], &profile->path);

	struct chain *chain = chain_of(profile, keep_path(profile), context, own_place);
	if (!trace.branch_count)
		return chain;
	if (is_root_first(profile))
		count_branches(chain, &trace, (chain->length - 1 - newest_source) / 2, -1, sample);
	else
		count_branches(chain, &trace, newest_source / 2, 1, sample);
	return chain;
}

static struct row_weight *row_at(struct profile *profile, context_id context, place_id place)
{
	return vec_at(&profile->weights, rows_at(profile->rows, context, place));
}

void profile_add(struct profile *profile, const struct sample *sample)
{
	const struct options *options = profile->options;
	bool asked = !profile->query || query_frame(profile->query, profile->dict, sample->ip);
	if (!asked && !options->children)
		return;
	context_id context = rows_context(profile->rows, sample);
	place_id place = asked ? rows_place(profile->rows, sample->ip, INNERMOST_LEVEL) : NO_PLACE;

	struct weight *weight;
	if (options->history) {
		weight = &add_history(profile, sample, context, place)->weight;
	} else if (options->children || options->graph.style != GRAPH_NONE) {
		uint32_t path = path_of_stack(profile, &sample->stack);
		weight = &chain_of(profile, path, context, place)->weight;
	} else {
		struct row_weight *row = row_at(profile, context, place);
		row->present = true;
		weight = &row->own;
	}
	weight->samples += sample->count;
	weight->period += sample->period;
}

static int by_context_and_steps(const void *left, const void *right, void *unused)
{
	(void)unused;
	const struct chain *a = left, *b = right;
	if (a->context != b->context)
		return COMPARE(a->context, b->context);
	size_t length = a->length < b->length ? a->length : b->length;
	int order = memcmp(a->steps, b->steps, length * sizeof(step_id));
	return order ? order : COMPARE(a->length, b->length);
}

static uint32_t count_shared_steps(const struct chain *a, const struct chain *b)
{
	uint32_t count = 0, most = a->length < b->length ? a->length : b->length;
	while (count < most && a->steps[count] == b->steps[count])
		count++;
	return a->context == b->context ? count : 0;
}

/* In order, the chains are the leaves of a tree, and whatever neighbours share is done once.
 * Branch statistics belong to single chains, so histories share nothing. */
static void order_chains(struct profile *profile)
{
	bool share = profile->options->children && !profile->history;
	if (share)
		vec_sort(&profile->chains, by_context_and_steps, NULL);
	struct weight sum = { 0 };
	vec_each(&profile->chains, chain) {
		bool shares = share && chain != profile->chains.items;
		vec_push(&profile->shared_steps, shares ? count_shared_steps(chain - 1, chain) : 0);
		vec_push(&profile->weight_before, sum);
		sum.samples += chain->weight.samples;
		sum.period += chain->weight.period;
	}
	vec_push(&profile->weight_before, sum);
}

static struct row_weight *add_stretch(struct profile *profile, place_id place,
				      struct stretch stretch)
{
	struct row_weight *row =
		row_at(profile, profile->chains.items[stretch.first_chain].context, place);
	row->present = true;
	row->children_period +=
		profile_weigh(profile, stretch.first_chain, stretch.chain_count).period;
	if (profile->options->graph.style != GRAPH_NONE)
		vec_push(&row->stretches, stretch);
	return row;
}

/* The places along the current chain, each at its first occurrence, so recursion counts once. */
struct open_place {
	place_id place;
	uint32_t at;
	uint32_t since_chain;
};

struct open_places {
	VEC(struct open_place) stack;
	VEC(uint32_t) rank_of_place; /* in the stack, from 1; 0 if it is not open */
};

static void end_stretch(struct profile *profile, const struct open_place *open, uint32_t end_chain)
{
	if (end_chain > open->since_chain)
		add_stretch(profile, open->place,
			    (struct stretch){ open->since_chain, end_chain - open->since_chain,
					      open->at });
}

static void close_places(struct profile *profile, struct open_places *open, uint32_t from_step,
			 uint32_t end_chain)
{
	for (; open->stack.count && open->stack.items[open->stack.count - 1].at >= from_step;
	     open->stack.count--) {
		const struct open_place *last = &open->stack.items[open->stack.count - 1];
		end_stretch(profile, last, end_chain);
		open->rank_of_place.items[last->place] = 0;
	}
}

static void open_places(struct profile *profile, struct open_places *open, uint32_t id)
{
	const struct chain *chain = &profile->chains.items[id];
	close_places(profile, open, profile->shared_steps.items[id], id);
	for (uint32_t at = profile->shared_steps.items[id]; at < chain->length; at++) {
		place_id place = profile->steps->all.items[chain->steps[at]].place;
		if (place == NO_PLACE || *vec_at(&open->rank_of_place, place))
			continue;
		vec_push(&open->stack, (struct open_place){ place, at, id });
		open->rank_of_place.items[place] = open->stack.count;
	}
}

/* A row's own samples bring their whole path, which shows who calls it. Others bring what lies
 * beyond the row in drawing order. */
void profile_finish(struct profile *profile)
{
	order_chains(profile);
	struct open_places open = { 0 };
	for (uint32_t id = 0; id < profile->chains.count; id++) {
		const struct chain *chain = &profile->chains.items[id];
		if (profile->options->children)
			open_places(profile, &open, id);
		if (chain->own_place == NO_PLACE)
			continue;
		struct row_weight *row =
			add_stretch(profile, chain->own_place, (struct stretch){ id, 1, 0 });
		row->own.samples += chain->weight.samples;
		row->own.period += chain->weight.period;
		uint32_t rank = *vec_at(&open.rank_of_place, chain->own_place);
		if (rank) {
			struct open_place *own = vec_at(&open.stack, rank - 1);
			end_stretch(profile, own, id);
			own->since_chain = id + 1;
		}
	}
	close_places(profile, &open, 0, profile->chains.count);
	vec_release(&open.stack);
	vec_release(&open.rank_of_place);
}
