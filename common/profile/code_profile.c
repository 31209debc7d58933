#include "common/profile/code_profile.h"

#include "common/profile/blocks.h"

#define RECENT_BITS 14

/* The branch records that have one jump, straight after one other. */
struct jump_pair {
	jump_id earlier, later; /* `earlier` is 0 for the oldest of a sample */
	event_id event;
	uint64_t count, timed, cycles;
};

struct own_samples {
	frame_id frame;
	event_id event;
	struct total total;
};

/* Samples only add to these. Functions are found afterwards, once for each entry. */
struct code_counts {
	VEC(struct jump_pair) pairs; /* the first is unused */
	VEC(struct own_samples) samples;
	struct pairmap pair_index, sample_index;
	/* A direct-mapped cache of `pair_index`, whose probing defeats the branch predictor. */
	uint32_t recent_pairs[1 << RECENT_BITS];
	struct interner code_keys;
	VEC(uint32_t) code_of_frame; /* plus one */
	struct pairmap function_index;
};

struct code_profile *code_profile_new(struct profile *profile)
{
	struct code_profile *code = xcalloc(1, sizeof(*code));
	code->profile = profile;
	code->counts = xcalloc(1, sizeof(*code->counts));
	vec_push(&code->counts->pairs, (struct jump_pair){ 0 });
	return code;
}

void code_profile_free(struct code_profile *code)
{
	if (!code)
		return;
	vec_each(&code->functions, function) {
		vec_release(&function->hits);
		vec_release(&function->edges);
		vec_release(&function->arrivals);
		vec_release(&function->runs);
	}
	vec_release(&code->functions);
	vec_release(&code->totals);
	struct code_counts *counts = code->counts;
	vec_release(&counts->pairs);
	vec_release(&counts->samples);
	pairmap_release(&counts->pair_index);
	pairmap_release(&counts->sample_index);
	interner_release(&counts->code_keys);
	vec_release(&counts->code_of_frame);
	pairmap_release(&counts->function_index);
	free(counts);
	free(code);
}

static inline struct jump_pair *pair_at(struct code_counts *counts, event_id event, jump_id earlier,
					jump_id later)
{
	const uint64_t jumps = (uint64_t)earlier << 32 | later;
	uint32_t *recent = &counts->recent_pairs[(jumps + event) * 0x9e3779b97f4a7c15ULL >>
						 (64 - RECENT_BITS)];
	struct jump_pair *pair = &counts->pairs.items[*recent];
	if (likely(pair->earlier == earlier && pair->later == later && pair->event == event))
		return pair;
	*recent = pairmap_get(&counts->pair_index, jumps, event);
	if (!*recent) {
		*recent = counts->pairs.count;
		vec_push(&counts->pairs, (struct jump_pair){ earlier, later, event, 0, 0, 0 });
		pairmap_put(&counts->pair_index, jumps, event, *recent);
	}
	return &counts->pairs.items[*recent];
}

static void add_branches(struct code_counts *counts, const struct sample *sample)
{
	const struct branch *branch = sample->branches;
	const struct branch *oldest = branch + sample->branch_count - 1;
	const uint64_t weight = sample->count;
	const event_id event = sample->event;
	for (; branch < oldest; branch++) {
		struct jump_pair *pair = pair_at(counts, event, branch[1].jump, branch->jump);
		pair->count += weight;
		pair->timed += branch->cycles ? weight : 0;
		pair->cycles += weight * branch->cycles;
	}
	pair_at(counts, event, 0, oldest->jump)->count += weight;
}

void code_profile_add(struct code_profile *code, const struct sample *sample)
{
	struct code_counts *counts = code->counts;
	uint64_t number = pairmap_get(&counts->sample_index, sample->ip, sample->event);
	if (!number) {
		vec_push(&counts->samples,
			 (struct own_samples){ sample->ip, sample->event, { 0 } });
		number = counts->samples.count;
		pairmap_put(&counts->sample_index, sample->ip, sample->event, number);
	}
	total_add(&counts->samples.items[number - 1].total, total_of(sample));
	if (!sample->branch_count)
		return;
	if (branch_filter_is_partial(
		    *vec_at(&code->profile->remarks.branch_filters, sample->event)))
		vec_at(&code->totals, sample->event)->filtered += sample->count;
	else
		add_branches(counts, sample);
}

/* The result lasts until the next call. */
static struct code_function *function_at(struct code_profile *code, event_id event, frame_id frame)
{
	struct code_counts *counts = code->counts;
	struct dictionary *dict = code->profile->dict;
	uint32_t *known = vec_at(&counts->code_of_frame, frame);
	if (!*known) {
		const struct code_key key = code_key_of(dict, &dict->frames.items[frame]);
		*known = interner_add(&counts->code_keys, &key, sizeof(key)) + 1;
	}
	uint64_t number = pairmap_get(&counts->function_index, *known, event);
	if (!number) {
		vec_push(&code->functions,
			 (struct code_function){ .event = event, .frame = frame });
		number = code->functions.count;
		pairmap_put(&counts->function_index, *known, event, number);
	}
	return &code->functions.items[number - 1];
}

static uint64_t offset_in_function(const struct frame *frame)
{
	return frame->offset - frame->symbol.start;
}

static void place_samples(struct code_profile *code, const struct own_samples *samples)
{
	struct code_function *function = function_at(code, samples->event, samples->frame);
	const struct frame *frame = &code->profile->dict->frames.items[samples->frame];
	/* --hide moves a sample to its caller, where the call is what counts. */
	const uint64_t offset = offset_in_function(frame) - !!(frame->flags & FRAME_RETURN);
	vec_push(&function->hits,
		 (struct code_hit){ offset, samples->total, frame->flags & FRAME_RETURN });
	total_add(&function->self, samples->total);
}

static void place_pair(struct code_profile *code, const struct jump_pair *pair)
{
	const struct dictionary *dict = code->profile->dict;
	const struct code_edge edge = { dict->jumps.items[pair->later], pair->count };
	const struct frame *to = &dict->frames.items[edge.jump.to];
	struct code_function *function = function_at(code, pair->event, edge.jump.to);
	vec_push(&function->arrivals, edge);
	function->entries += to->symbol.level_count && !offset_in_function(to) ? edge.count : 0;

	function = function_at(code, pair->event, edge.jump.from);
	vec_push(&function->edges, edge);
	function->branches += edge.count;
	struct run_totals *totals = vec_at(&code->totals, pair->event);
	totals->branches += edge.count;
	if (!pair->earlier)
		return;
	const struct frame *start = &dict->frames.items[dict->jumps.items[pair->earlier].to];
	const struct frame *end = &dict->frames.items[edge.jump.from];
	if (!frames_make_block(start, end)) {
		totals->broken += edge.count;
		return;
	}
	totals->runs += edge.count;
	vec_push(&function->runs,
		 (struct code_run){ offset_in_function(start), offset_in_function(end), pair->count,
				    pair->timed, pair->cycles });
}

static int by_heat(const void *left, const void *right, void *context)
{
	const struct code_function *a = left, *b = right;
	const struct dictionary *dict = context;
	const struct frame *x = &dict->frames.items[a->frame], *y = &dict->frames.items[b->frame];
	return COMPARE(b->self.period, a->self.period) ?: COMPARE(b->branches, a->branches) ?:
		strcmp(dictionary_module_name(dict, x->module), dictionary_module_name(dict, y->module)) ?:
		COMPARE(x->symbol.start, y->symbol.start) ?: COMPARE(a->event, b->event) ?: COMPARE(a->frame, b->frame);
}

void code_profile_finish(struct code_profile *code)
{
	const struct code_counts *counts = code->counts;
	vec_each(&counts->samples, samples)
		place_samples(code, samples);
	for (size_t i = 1; i < counts->pairs.count; i++)
		place_pair(code, &counts->pairs.items[i]);
	vec_sort(&code->functions, by_heat, code->profile->dict);
}
