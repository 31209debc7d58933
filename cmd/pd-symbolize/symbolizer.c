#include "cmd/pd-symbolize/symbolizer.h"

#include "cmd/pd-symbolize/code_fields.h"
#include "cmd/pd-symbolize/listings.h"
#include "cmd/pd-symbolize/variables.h"
#include "common/base/event_name.h"

/* A recording with kernel frames has one among so many first samples, as a rule. */
#define SAMPLES_TO_EXPECT_KERNEL 256

struct queued_frame {
	uint64_t turn;
	frame_id id;
};

/* Frames that wait for a thread's work. Those of one turn keep their order, so that what is found
 * does not depend on how long they waited. */
struct frame_queue {
	VEC(struct queued_frame) frames;
	size_t next;
};

struct symbolizer {
	struct dictionary *dict;
	struct resolver *resolver;
	/* These two are NULL until a sample needs them. */
	struct variables *variables;
	struct code_fields *code_fields;
	struct listings *listings; /* NULL without --code */
	const source_maps *sources;
	uint32_t frame_epoch;
	size_t frames_seen;
	uint64_t samples_seen;
	VEC(bool) needs_time; /* by frame; empty if none does */
	struct frame_queue of_kernel, of_files;
	VEC(frame_id) frames;
	VEC(struct branch) branches;
};

static void name_frame(struct symbolizer *symbolizer, frame_id id)
{
	struct resolver *resolver = symbolizer->resolver;
	struct frame frame = symbolizer->dict->frames.items[id];
	bool has_work = resolver_has_work(resolver, &frame);
	if (has_work && resolver_needs_time(resolver, &frame))
		*vec_at(&symbolizer->needs_time, id) = true;
	else if ((has_work && resolver_name(resolver, &frame, NO_TIME)) ||
		 resolver_demangle(resolver, &frame))
		dictionary_name_frame(symbolizer->dict, id, &frame.symbol, frame.flags);
}

static bool would_wait(const struct symbolizer *symbolizer, frame_id id)
{
	return resolver_would_wait(symbolizer->resolver, &symbolizer->dict->frames.items[id]);
}

static int by_turn(const void *left, const void *right, void *context)
{
	(void)context;
	const struct queued_frame *a = left, *b = right;
	return COMPARE(a->turn, b->turn) ?: COMPARE(a->id, b->id);
}

/* True if that empties it. */
static bool name_queued(struct symbolizer *symbolizer, struct frame_queue *queue, bool wait)
{
	/* Each unit is then read once, while the thread goes on to the next. */
	if (wait && queue->next < queue->frames.count)
		qsort_r(queue->frames.items + queue->next, queue->frames.count - queue->next,
			sizeof(*queue->frames.items), by_turn, NULL);
	for (; queue->next < queue->frames.count; queue->next++) {
		const frame_id id = queue->frames.items[queue->next].id;
		if (!wait && would_wait(symbolizer, id))
			return false;
		name_frame(symbolizer, id);
	}
	queue->next = queue->frames.count = 0;
	return true;
}

static void name_or_queue(struct symbolizer *symbolizer, frame_id id)
{
	const struct dictionary *dict = symbolizer->dict;
	const enum module_kind kind = dict->modules.items[dict->frames.items[id].module].kind;
	struct frame_queue *queue =
		kind == MODULE_KERNEL ? &symbolizer->of_kernel : &symbolizer->of_files;
	if (unlikely(symbolizer->listings))
		resolver_open_file(symbolizer->resolver, &dict->frames.items[id]);
	/* A kernel module is placed by the kernel that the stream has named last. */
	if (kind == MODULE_KERNEL_MODULE)
		name_queued(symbolizer, &symbolizer->of_kernel, true);
	if (kind == MODULE_KERNEL_MODULE || kind == MODULE_JIT ||
	    (!would_wait(symbolizer, id) && !queue->frames.count)) {
		name_frame(symbolizer, id);
		return;
	}
	const uint64_t turn = resolver_turn(symbolizer->resolver, &dict->frames.items[id]);
	vec_push(&queue->frames, (struct queued_frame){ turn, id });
}

static bool name_all_queued(struct symbolizer *symbolizer, bool wait)
{
	if (likely(!symbolizer->of_files.frames.count && !symbolizer->of_kernel.frames.count))
		return true;
	const bool files_named = name_queued(symbolizer, &symbolizer->of_files, wait);
	return name_queued(symbolizer, &symbolizer->of_kernel, wait) && files_named;
}

static bool catch_up(void *state, bool wait)
{
	struct symbolizer *symbolizer = state;
	if (!name_all_queued(symbolizer, wait))
		return false;
	if (unlikely(symbolizer->listings))
		listings_catch_up(symbolizer->listings);
	return true;
}

static void name_new_frames(struct symbolizer *symbolizer)
{
	struct dictionary *dict = symbolizer->dict;
	if (symbolizer->frame_epoch != dict->frame_epoch) {
		symbolizer->frame_epoch = dict->frame_epoch;
		symbolizer->frames_seen = 0;
		symbolizer->needs_time.count = 0;
	}
	while (symbolizer->frames_seen < dict->frames.count)
		name_or_queue(symbolizer, symbolizer->frames_seen++);
}

static frame_id frame_at_time(struct symbolizer *symbolizer, frame_id id, uint64_t time)
{
	if (id >= symbolizer->needs_time.count || !symbolizer->needs_time.items[id])
		return id;
	struct frame frame = symbolizer->dict->frames.items[id];
	if (!resolver_name(symbolizer->resolver, &frame, time))
		return id;
	return dictionary_add_frame(symbolizer->dict, &frame);
}

static void name_by_time(struct symbolizer *symbolizer, struct sample *sample)
{
	sample->ip = frame_at_time(symbolizer, sample->ip, sample->time);

	bool changed = false;
	symbolizer->frames.count = 0;
	for (uint32_t i = 0; i < sample->stack.depth; i++) {
		frame_id frame = frame_at_time(symbolizer, sample->stack.frames[i], sample->time);
		changed |= frame != sample->stack.frames[i];
		vec_push(&symbolizer->frames, frame);
	}
	if (changed)
		sample->stack = (struct stack){ symbolizer->frames.items, sample->stack.depth, 0 };

	symbolizer->branches.count = 0;
	for (uint32_t i = 0; i < sample->branch_count; i++) {
		struct branch branch = sample->branches[i];
		struct jump jump = symbolizer->dict->jumps.items[branch.jump];
		jump.from = frame_at_time(symbolizer, jump.from, sample->time);
		jump.to = frame_at_time(symbolizer, jump.to, sample->time);
		branch.jump = dictionary_add_jump(symbolizer->dict, &jump);
		vec_push(&symbolizer->branches, branch);
	}
	sample->branches = symbolizer->branches.items;
}

static void name_variable(struct symbolizer *symbolizer, struct sample *sample)
{
	if (!symbolizer->variables)
		symbolizer->variables = variables_new(symbolizer->resolver);
	variables_name(symbolizer->variables, sample);
}

static void name_code_fields(struct symbolizer *symbolizer, struct sample *sample)
{
	if (!symbolizer->code_fields)
		symbolizer->code_fields = code_fields_new(symbolizer->resolver);
	code_fields_name(symbolizer->code_fields, sample);
}

/* By its modifiers, as in cycles:u or cpu_core/cycles/upp. */
static bool is_user_only(const struct dictionary *dict, event_id event)
{
	const struct name_part modifiers =
		event_name_parse(dictionary_event_name(dict, event)).modifiers;
	return memchr(modifiers.text, 'u', modifiers.size) &&
	       !memchr(modifiers.text, 'k', modifiers.size);
}

static void apply(void *state, struct sample *sample)
{
	struct symbolizer *symbolizer = state;
	uint64_t seen = ++symbolizer->samples_seen;
	/* Before the first frames, which may take as long to name as the whole list to read. */
	if (unlikely(seen == 1) && is_user_only(symbolizer->dict, sample->event))
		resolver_stop_reading_ahead(symbolizer->resolver);
	name_new_frames(symbolizer);
	if (unlikely(seen == SAMPLES_TO_EXPECT_KERNEL) && !symbolizer->of_kernel.frames.count)
		resolver_stop_reading_ahead(symbolizer->resolver);
	if (unlikely(symbolizer->needs_time.count))
		name_by_time(symbolizer, sample);
	if (unlikely(sample->has & SAMPLE_HAS_DATA_PLACE))
		name_variable(symbolizer, sample);
	if (unlikely(sample->raw_size))
		name_code_fields(symbolizer, sample);
	if (unlikely(symbolizer->listings))
		listings_see(symbolizer->listings, sample);
}

static bool finish(void *state, struct error *err)
{
	(void)err;
	const struct symbolizer *symbolizer = state;
	if (symbolizer->listings)
		listings_finish(symbolizer->listings, symbolizer->sources);
	resolver_write_notes(symbolizer->resolver);
	return true;
}

bool symbolize(struct resolver *resolver, const source_maps *sources,
	       const struct filter_files *files, struct dictionary *dict, struct error *err)
{
	struct symbolizer symbolizer = { .dict = dict,
					 .resolver = resolver,
					 .listings = sources ? listings_new(resolver) : NULL,
					 .sources = sources };
	struct filter filter = {
		.state = &symbolizer,
		.stack_bytes = STACK_BYTES_FORWARD,
		.apply = apply,
		.catch_up = catch_up,
		.finish = finish,
		.guard = resolver_guard(resolver),
	};
	bool done = filter_run(&filter, files, dict, err);
	listings_free(symbolizer.listings);
	variables_free(symbolizer.variables);
	code_fields_free(symbolizer.code_fields);
	vec_release(&symbolizer.needs_time);
	vec_release(&symbolizer.of_kernel.frames);
	vec_release(&symbolizer.of_files.frames);
	vec_release(&symbolizer.frames);
	vec_release(&symbolizer.branches);
	return done;
}
