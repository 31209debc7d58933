#include "cmd/pd-aggregate/profile.h"

#include "common/report/query.h"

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
	vec_each(&profile->chains, chain)
		free(chain->stats);
	vec_release(&profile->chains);
	interner_release(&profile->paths);
	stack_memo_release(&profile->path_of_stack);
	pairmap_release(&profile->chain_index);
	vec_release(&profile->last_chain_of_path);
	vec_release(&profile->path);
	free(profile);
}

static uint32_t keep_path(struct profile *profile)
{
	return interner_add(&profile->paths, profile->path.items,
			    profile->path.count * sizeof(step_id));
}

static uint32_t path_of_stack(struct profile *profile, const struct stack *stack)
{
	uint64_t *known = stack_memo_at(&profile->path_of_stack, stack);
	if (*known)
		return *known - 1;
	profile->path.count = 0;
	for (uint32_t i = 0; i < stack->depth; i++)
		steps_append(profile->steps, stack->frames[i], ROLE_STACK, &profile->path);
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

static struct chain *add_history(struct profile *profile, const struct sample *sample,
				 context_id context, place_id own_place)
{
	struct trace trace = history_fold(profile->history, sample);
	size_t first_branch = 0, end_of_branches = 0;
	const struct history_step *branch_end = NULL;
	profile->path.count = 0;
	for (const struct history_step *step = trace.steps; step < trace.steps + trace.count;
	     step++) {
		if (step->role != ROLE_STACK && !branch_end) {
			branch_end = step;
			first_branch = profile->path.count;
		}
		steps_append(profile->steps, step->frame, step->role, &profile->path);
		if (step->role != ROLE_STACK)
			end_of_branches = profile->path.count;
	}

	struct chain *chain = chain_of(profile, keep_path(profile), context, own_place);
	if (branch_end && !chain->stats)
		chain->stats = xcalloc(end_of_branches / 2 + 1, sizeof(*chain->stats));
	for (size_t at = first_branch; branch_end && at < end_of_branches; at++, branch_end++)
		if (branch_end->stats)
			branch_stats_add(&chain->stats[at / 2], branch_end->stats, sample->count);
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

/* The rows that one chain counts towards, each once however often it recurs. */
struct visit {
	row_id row;
	uint32_t at; /* its first occurrence, in drawing order; for the chain's own row, OWN_ROW */
};

#define OWN_ROW UINT32_MAX

struct place_memory {
	uint32_t chain; /* plus one */
	context_id context;
	row_id row;
};

struct walker {
	VEC(struct visit) visits;
	VEC(struct place_memory) places;
};

static inline void visit_place(struct profile *profile, struct walker *walker, uint32_t chain,
			       place_id place, uint32_t at)
{
	if (place == NO_PLACE)
		return;
	struct place_memory *memory = vec_at(&walker->places, place);
	if (memory->chain == chain + 1)
		return;
	context_id context = profile->chains.items[chain].context;
	if (!memory->chain || memory->context != context)
		memory->row = rows_at(profile->rows, context, place);
	memory->chain = chain + 1;
	memory->context = context;
	vec_push(&walker->visits, (struct visit){ memory->row, at });
}

static void walk(struct profile *profile, struct walker *walker, uint32_t id)
{
	const struct chain *chain = &profile->chains.items[id];
	walker->visits.count = 0;
	visit_place(profile, walker, id, chain->own_place, OWN_ROW);
	if (!profile->options->children)
		return;
	bool from_root = profile->options->graph.order == ORDER_CALLER;
	for (uint32_t i = 0; i < chain->length; i++) {
		uint32_t at = from_root ? chain->length - 1 - i : i;
		visit_place(profile, walker, id, profile->steps->all.items[chain->steps[at]].place,
			    at);
	}
}

static void walker_release(struct walker *walker)
{
	vec_release(&walker->visits);
	vec_release(&walker->places);
}

void profile_weigh_rows(struct profile *profile)
{
	struct walker walker = { 0 };
	for (uint32_t id = 0; id < profile->chains.count; id++) {
		struct weight weight = profile->chains.items[id].weight;
		walk(profile, &walker, id);
		vec_each(&walker.visits, visit) {
			struct row_weight *row = vec_at(&profile->weights, visit->row);
			row->present = true;
			row->children_period += weight.period;
			if (visit->at == OWN_ROW) {
				row->own.samples += weight.samples;
				row->own.period += weight.period;
			}
		}
	}
	walker_release(&walker);
}

/* A row's own samples bring their whole path, which shows who calls it. Others bring what lies
 * beyond the row in drawing order. */
void profile_find_stretches(struct profile *profile)
{
	bool from_root = profile->options->graph.order == ORDER_CALLER;
	struct walker walker = { 0 };
	for (uint32_t id = 0; id < profile->chains.count; id++) {
		uint32_t length = profile->chains.items[id].length;
		walk(profile, &walker, id);
		vec_each(&walker.visits, visit) {
			struct row_weight *row = &profile->weights.items[visit->row];
			if (!row->wants_tree)
				continue;
			struct stretch stretch = { id, 0, length };
			if (visit->at != OWN_ROW && from_root)
				stretch.count = visit->at + 1;
			else if (visit->at != OWN_ROW)
				stretch = (struct stretch){ id, visit->at, length - visit->at };
			vec_push(&row->stretches, stretch);
		}
	}
	walker_release(&walker);
}
