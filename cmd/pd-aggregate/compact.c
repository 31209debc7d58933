#include <inttypes.h>

#include "cmd/pd-aggregate/report.h"
#include "cmd/pd-aggregate/steps.h"

/* Reports need the size only to the power of two. */
#define STACK_NEEDED_STEP 1024U

/* All that a combined sample keeps, but its stack and weight. */
struct identity {
	uint64_t time;
	uint32_t event, cpu, pid, tid, comm, labels, branches, stop, stack_needed, ip;
};

struct compactor {
	struct dictionary *dict;
	const struct plan *plan;
	bool keeps_time, keeps_cpu, keeps_pid, keeps_tid, keeps_comm;
	struct history *history;
	struct stacks stacks;
	struct stack_sums sums; /* the group is an identity */
	struct interner identities, labels, branches;
	struct pairmap captioned; /* (frame, role and turns) -> frame */
	VEC(struct location) levels;
	struct buffer text, packed_labels;
};

static void compactor_release(struct compactor *compactor)
{
	history_free(compactor->history);
	stacks_release(&compactor->stacks);
	stack_sums_release(&compactor->sums);
	interner_release(&compactor->identities);
	interner_release(&compactor->labels);
	interner_release(&compactor->branches);
	pairmap_release(&compactor->captioned);
	vec_release(&compactor->levels);
	buffer_release(&compactor->text);
	buffer_release(&compactor->packed_labels);
}

/* The frame, with the text of its tree nodes for names, which is what a flame graph will show. */
static frame_id caption_frame(struct compactor *compactor, frame_id id, bool innermost_only,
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
		add_caption(text, dict, compactor->plan, id, level);
		if (turns)
			buffer_printf(text, " iter:%" PRIu64, turns);
		struct location location = frame_location(&frame, level);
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
	frame_id frame = pairmap_get(&compactor->captioned, id, turns << 1 | is_branch);
	if (!frame) {
		frame = caption_frame(compactor, id, is_branch, turns);
		pairmap_put(&compactor->captioned, id, turns << 1 | is_branch, frame);
	}
	vec_push(&compactor->stacks.draft, frame);
}

static stack_id fold(struct compactor *compactor, const struct sample *sample)
{
	const struct trace trace = history_fold(compactor->history, sample);
	for (uint32_t i = 0; i < trace.later_frames; i++)
		add_folded(compactor, sample->stack.frames[i], false, 0);
	for (uint32_t i = 0; i < trace.branch_count; i++) {
		const struct jump *jump = &compactor->dict->jumps.items[trace.branches[i].jump];
		const uint16_t turns = trace.branches[i].packed.turns;
		add_folded(compactor, jump->to, true, 0);
		add_folded(compactor, jump->from, true, turns > 1 ? turns : 0);
	}
	for (uint32_t i = trace.first_older; i < sample->stack.depth; i++)
		add_folded(compactor, sample->stack.frames[i], false, 0);
	return stacks_keep_draft(&compactor->stacks);
}

/* Those that are keys, with their exact values, so that any later grouping is still right. */
static uint32_t keep_labels(struct compactor *compactor, const struct sample *sample)
{
	const struct key_list *keys = &compactor->plan->keys;
	struct buffer *packed = &compactor->packed_labels;
	packed->size = 0;
	struct label label;
	for (const struct key *key = keys->keys; key < keys->keys + keys->count; key++)
		if (key->type->kind == KEY_LABEL &&
		    !labels_find(labels_in(packed), key->label, &label) &&
		    sample_find_label(sample, key->label, &label, &compactor->text))
			labels_add(packed, label);
	return interner_add(&compactor->labels, packed->bytes, packed->size);
}

static void add(struct compactor *compactor, const struct sample *sample)
{
	_Static_assert(sizeof(struct branch) == 8, "a key must have no padding");
	const size_t branch_count = compactor->plan->branches ? sample->branch_count : 0;
	const uint64_t needed =
		(uint64_t)sample->stack_needed + -sample->stack_needed % STACK_NEEDED_STEP;
	const struct identity identity = {
		.time = compactor->keeps_time
				? key_style_time_slot(&compactor->plan->keys.style, sample->time)
				: NO_TIME,
		.event = sample->event,
		.cpu = compactor->keeps_cpu ? sample->cpu : NO_ID,
		.pid = compactor->keeps_pid ? sample->pid : NO_ID,
		.tid = compactor->keeps_tid ? sample->tid : NO_ID,
		.comm = compactor->keeps_comm ? sample->comm : 0,
		.labels = keep_labels(compactor, sample),
		.branches = interner_add(&compactor->branches, sample->branches,
					 branch_count * sizeof(struct branch)),
		.stop = sample->stop,
		.stack_needed = needed < STACK_OUT_OF_REACH ? needed : STACK_OUT_OF_REACH,
		.ip = sample->ip,
	};
	const stack_id stack = compactor->history ? fold(compactor, sample)
						  : stacks_add(&compactor->stacks, &sample->stack);
	stack_sums_add(&compactor->sums, stack,
		       interner_add(&compactor->identities, &identity, sizeof(identity)), sample);
}

static bool write_all(const struct compactor *compactor, struct writer *out, struct error *err)
{
	vec_each(&compactor->sums.all, sum) {
		const struct identity *identity =
			compactor->identities.keys.items[sum->group].bytes;
		const struct stack_items stack = stacks_get(&compactor->stacks, sum->stack);
		const struct interned labels = compactor->labels.keys.items[identity->labels];
		const struct interned branches = compactor->branches.keys.items[identity->branches];
		const struct sample sample = {
			.time = identity->time,
			.period = sum->total.period,
			.count = sum->total.samples,
			.event = identity->event,
			.cpu = identity->cpu,
			.pid = identity->pid,
			.tid = identity->tid,
			.comm = identity->comm,
			.ip = identity->ip,
			.stack = { .frames = stack.items, .depth = stack.count },
			.stop = identity->stop,
			.stack_needed = identity->stack_needed,
			.branches = branches.bytes,
			.branch_count = branches.size / sizeof(struct branch),
			.labels = { labels.bytes, labels.size },
		};
		if (!writer_put(out, &sample, err))
			return false;
	}
	return true;
}

/* The stream's remarks and units are the dictionary's, and a later report tells its notes. */
static void hand_on_remarks(struct profile *profile)
{
	struct dictionary *dict = profile->dict;
	for (event_id event = 1; profile->options.weight.kind && event < dict->events.count;
	     event++)
		dict->events.items[event].unit =
			dictionary_add_string(dict, profile_unit(profile, event));
	SWAP(dict->remarks, profile->remarks);
}

bool compact_samples(struct profile *profile, const struct plan *plan, struct writer *out,
		     struct error *err)
{
	__attribute__((cleanup(compactor_release))) struct compactor compactor = {
		.dict = profile->dict,
		.plan = plan,
		.keeps_time = key_list_has(&plan->keys, "time"),
		.keeps_cpu = key_list_has(&plan->keys, "cpu"),
		.keeps_pid = key_list_has(&plan->keys, "pid"),
		.keeps_tid = key_list_has(&plan->keys, "tid"),
		.keeps_comm = key_list_has(&plan->keys, "comm"),
		.history = plan->history ? history_new(profile->dict) : NULL,
	};
	uint64_t not_unwound = 0;
	bool any_branches = false;
	struct sample sample;
	for (bool wanted; profile_next(profile, &sample, &wanted, err);) {
		any_branches |= sample.branch_count > 0;
		if (!wanted || !profile_shows(profile, sample.ip))
			continue;
		not_unwound += sample_awaits_unwinding(&sample) ? sample.count : 0;
		add(&compactor, &sample);
	}
	if (error_is_set(err))
		return false;
	if ((plan->branches || plan->history) && !any_branches)
		note_missing_branches(profile);
	if (not_unwound)
		remarks_say(
			&profile->remarks, profile->dict, NOTE_NO_CALLERS, not_unwound,
			"samples lack their user callers, since they were combined before they were unwound; put pd-unwind after pd-decode");
	profile_finish(profile, compactor.sums.all.count);
	hand_on_remarks(profile);
	return write_all(&compactor, out, err);
}
