#include "cmd/pd-aggregate/compact.h"

#include <inttypes.h>

#include "cmd/pd-aggregate/profile.h"
#include "common/profile/query.h"

/* Reports need the size only to the power of two. */
#define STACK_NEEDED_STEP 1024U

/* All that a combined sample keeps, but its weight. */
struct identity {
	uint64_t time;
	uint32_t event, cpu, pid, tid, comm, ip, stack, branches, stop, stack_needed;
};

struct compactor {
	struct dictionary *dict;
	const struct options *options;
	struct history *history;
	struct interner identities, stacks, branches;
	VEC(struct weight) weights; /* by identity */
	struct stack_memo stack_numbers;
	struct pairmap labelled; /* (frame, role and turns) -> frame */
	VEC(frame_id) folded;
	VEC(struct location) levels;
	struct buffer text;
	uint64_t not_unwound;
};

static void compactor_release(struct compactor *compactor)
{
	history_free(compactor->history);
	interner_release(&compactor->identities);
	interner_release(&compactor->stacks);
	interner_release(&compactor->branches);
	vec_release(&compactor->weights);
	stack_memo_release(&compactor->stack_numbers);
	pairmap_release(&compactor->labelled);
	vec_release(&compactor->folded);
	vec_release(&compactor->levels);
	buffer_release(&compactor->text);
}

/* The frame, with the text of its tree nodes for names, which is what a flame graph will show. */
static frame_id label_frame(struct compactor *compactor, frame_id id, bool innermost_only,
			    uint64_t turns)
{
	struct dictionary *dict = compactor->dict;
	struct frame frame = dict->frames.items[id];
	if (!frame.symbol.level_count && !turns)
		return id;
	uint32_t count = frame_name_count(&frame);
	compactor->levels.count = 0;
	for (uint32_t level = innermost_only ? count - 1 : 0; level < count; level++) {
		struct buffer *text = &compactor->text;
		text->size = 0;
		add_label(text, dict, compactor->options, id, level);
		if (turns)
			buffer_printf(text, " iter:%" PRIu64, turns);
		struct location location = frame.symbol.level_count ? frame.symbol.levels[level]
								    : (struct location){ 0 };
		location.function = dictionary_add_bytes(dict, text->bytes, text->size);
		vec_push(&compactor->levels, location);
	}
	frame.flags |= FRAME_LINES;
	frame.symbol.levels = compactor->levels.items;
	frame.symbol.level_count = compactor->levels.count;
	return dictionary_add_frame(dict, &frame);
}

static void add_folded(struct compactor *compactor, frame_id id, bool is_branch, uint64_t turns)
{
	frame_id frame = pairmap_get(&compactor->labelled, id, turns << 1 | is_branch);
	if (!frame) {
		frame = label_frame(compactor, id, is_branch, turns);
		pairmap_put(&compactor->labelled, id, turns << 1 | is_branch, frame);
	}
	vec_push(&compactor->folded, frame);
}

static struct stack fold(struct compactor *compactor, const struct sample *sample)
{
	const struct trace trace = history_fold(compactor->history, sample);
	compactor->folded.count = 0;
	for (uint32_t i = 0; i < trace.later_frames; i++)
		add_folded(compactor, sample->stack.frames[i], false, 0);
	for (uint32_t i = 0; i < trace.branch_count; i++) {
		const struct jump *jump = &compactor->dict->jumps.items[trace.branches[i].jump];
		const uint16_t turns = trace.branches[i].tally.turns;
		add_folded(compactor, jump->to, true, 0);
		add_folded(compactor, jump->from, true, turns > 1 ? turns : 0);
	}
	for (uint32_t i = trace.first_older; i < sample->stack.depth; i++)
		add_folded(compactor, sample->stack.frames[i], false, 0);
	return (struct stack){ .frames = compactor->folded.items,
			       .depth = compactor->folded.count };
}

static void add(struct compactor *compactor, const struct sample *sample)
{
	const struct key_list *keys = &compactor->options->keys;
	struct stack stack = compactor->history ? fold(compactor, sample) : sample->stack;
	uint32_t *number = stack_memo_at(&compactor->stack_numbers, &stack);
	if (!*number)
		*number = interner_add(&compactor->stacks, stack.frames,
				       stack.depth * sizeof(frame_id)) +
			  1;
	_Static_assert(sizeof(struct branch) == 8, "a key must have no padding");
	size_t branch_count = compactor->options->branches ? sample->branch_count : 0;
	uint64_t needed =
		(uint64_t)sample->stack_needed + -sample->stack_needed % STACK_NEEDED_STEP;
	if (sample_awaits_unwinding(sample))
		compactor->not_unwound += sample->count;

	struct identity identity = {
		.time = key_list_has(keys, KEY_TIME) ? key_list_time_slot(keys, sample->time)
						     : NO_TIME,
		.event = sample->event,
		.cpu = key_list_has(keys, KEY_CPU) ? sample->cpu : NO_ID,
		.pid = key_list_has(keys, KEY_PID) ? sample->pid : NO_ID,
		.tid = key_list_has(keys, KEY_TID) ? sample->tid : NO_ID,
		.comm = key_list_has(keys, KEY_COMM) ? sample->comm : 0,
		.ip = sample->ip,
		.stack = *number - 1,
		.branches = interner_add(&compactor->branches, sample->branches,
					 branch_count * sizeof(struct branch)),
		.stop = sample->stop,
		.stack_needed = needed < STACK_OUT_OF_REACH ? needed : STACK_OUT_OF_REACH,
	};
	struct weight *weight =
		vec_at(&compactor->weights,
		       interner_add(&compactor->identities, &identity, sizeof(identity)));
	weight->samples += sample->count;
	weight->period += sample->period;
}

static bool write_all(const struct compactor *compactor, struct writer *out, struct error *err)
{
	for (size_t i = 0; i < compactor->weights.count; i++) {
		const struct identity *identity = compactor->identities.keys.items[i].bytes;
		struct interned stack = compactor->stacks.keys.items[identity->stack];
		struct interned branches = compactor->branches.keys.items[identity->branches];
		struct sample sample = {
			.time = identity->time,
			.period = compactor->weights.items[i].period,
			.count = compactor->weights.items[i].samples,
			.event = identity->event,
			.cpu = identity->cpu,
			.pid = identity->pid,
			.tid = identity->tid,
			.comm = identity->comm,
			.ip = identity->ip,
			.stack = { .frames = stack.bytes, .depth = stack.size / sizeof(frame_id) },
			.stop = identity->stop,
			.stack_needed = identity->stack_needed,
			.branches = branches.bytes,
			.branch_count = branches.size / sizeof(struct branch),
		};
		if (!writer_put(out, &sample, err))
			return false;
	}
	return true;
}

bool compact_samples(struct source *source, const struct options *options, struct writer *out,
		     struct error *err)
{
	struct compactor compactor = { .dict = source->dict, .options = options };
	compactor.history = options->history ? history_new(source->dict) : NULL;
	struct sample sample;
	bool any_left = false;
	while (source_next(source, &sample, err)) {
		if (!query_frame(source->query, source->dict, sample.ip))
			continue;
		add(&compactor, &sample);
		any_left = true;
	}
	if (!error_is_set(err))
		source_finish(source, NULL, any_left);
	if (compactor.not_unwound)
		dictionary_add_note(
			source->dict, NOTE_NO_CALLERS, 0, compactor.not_unwound,
			"samples lack their user callers, since they were combined before they were unwound; put pd-unwind after pd-decode");
	bool written = !error_is_set(err) && write_all(&compactor, out, err);
	compactor_release(&compactor);
	return written;
}
