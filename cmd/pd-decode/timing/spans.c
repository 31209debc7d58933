#include "cmd/pd-decode/timing/spans.h"

/* Entries whose exits never come would pile up without end. */
#define OPEN_MEMORY_MOST ((size_t)32 << 20)

struct open_span {
	struct kept_sample *enter; /* NULL if there was no room for it */
	uint64_t time;
	uint32_t cpu;
	uint64_t unkept; /* how many later ones found no room */
};

struct thread_spans {
	VEC(struct open_span) open; /* the innermost last */
};

struct spans {
	struct made_samples *made;
	struct losses *losses;
	const char *enter, *exit;
	struct pairmap threads; /* by tid; for the idle task, by processor too */
	size_t memory;
	uint64_t lone_enters, lone_exits, without_room;
};

struct spans *spans_new(struct made_samples *made, struct losses *losses, const char *enter,
			const char *exit)
{
	struct spans *spans = xmalloc(sizeof(*spans));
	*spans = (struct spans){ .made = made, .losses = losses, .enter = enter, .exit = exit };
	return spans;
}

static size_t memory_of(const struct open_span *span)
{
	return sizeof(*span) + (span->enter ? span->enter->size : 0);
}

static void abandon(struct spans *spans, struct thread_spans *thread)
{
	vec_each(&thread->open, span) {
		spans->lone_enters += !!span->enter + span->unkept;
		spans->memory -= memory_of(span);
		kept_sample_drop(span->enter);
	}
	vec_release(&thread->open);
}

static void abandon_all(struct spans *spans)
{
	for (size_t i = 0; i < spans->threads.capacity; i++) {
		AUTO_FREE struct thread_spans *thread =
			(void *)(uintptr_t)spans->threads.slots[i].value;
		if (thread)
			abandon(spans, thread);
	}
	pairmap_release(&spans->threads);
}

void spans_free(struct spans *spans)
{
	if (!spans)
		return;
	abandon_all(spans);
	free(spans);
}

/* With none of the spans that were open when records were lost. */
static struct thread_spans *thread_of(struct spans *spans, const struct sample_fields *fields)
{
	const uint32_t cpu = fields->tid ? 0 : fields->cpu;
	struct thread_spans *thread =
		(void *)(uintptr_t)pairmap_get(&spans->threads, fields->tid, cpu);
	if (unlikely(!thread)) {
		thread = xcalloc(1, sizeof(*thread));
		pairmap_put(&spans->threads, fields->tid, cpu, (uintptr_t)thread);
	}
	if (thread->open.count &&
	    losses_between(spans->losses, thread->open.items[0].time, fields->time))
		abandon(spans, thread);
	return thread;
}

void spans_enter(struct spans *spans, const struct played_sample *played)
{
	struct thread_spans *thread = thread_of(spans, played->fields);
	const bool has_room = spans->memory < OPEN_MEMORY_MOST;
	if (has_room || !thread->open.count) {
		const struct open_span span = { has_room ? kept_sample_new(played) : NULL,
						played->fields->time, played->fields->cpu, 0 };
		vec_push(&thread->open, span);
		spans->memory += memory_of(&span);
	}
	thread->open.items[thread->open.count - 1].unkept += !has_room;
}

void spans_exit(struct spans *spans, const struct played_sample *played)
{
	const struct sample_fields *fields = played->fields;
	struct thread_spans *thread = thread_of(spans, fields);
	struct open_span *span =
		thread->open.count ? &thread->open.items[thread->open.count - 1] : NULL;
	if (!span || fields->time < span->time) {
		spans->lone_exits++;
		return;
	}
	if (unlikely(span->unkept)) {
		spans->without_room++;
		if (--span->unkept || span->enter)
			return;
	} else {
		made_samples_add(spans->made,
				 &(struct made_sample){ .event = MADE_SPAN,
							.time = fields->time,
							.period = fields->time - span->time,
							.cpu = span->cpu,
							.source = span->enter,
							.is_whole = true,
							.exit = kept_sample_new(played) });
	}
	spans->memory -= memory_of(span);
	thread->open.count--;
}

void spans_end_thread(struct spans *spans, uint32_t tid)
{
	AUTO_FREE struct thread_spans *thread =
		(void *)(uintptr_t)pairmap_get(&spans->threads, tid, 0);
	if (!thread)
		return;
	abandon(spans, thread);
	pairmap_put(&spans->threads, tid, 0, 0);
}

void spans_finish(struct spans *spans, struct dictionary *dict)
{
	abandon_all(spans);
	if (spans->lone_enters)
		dictionary_add_note(
			dict, "unpaired", 0, spans->lone_enters,
			"samples of %s were left out of span-time, since no %s followed; the call never returned, outlasted the recording, or met a loss of records",
			spans->enter, spans->exit);
	if (spans->lone_exits)
		dictionary_add_note(
			dict, "unpaired", 0, spans->lone_exits,
			"samples of %s were left out of span-time, since no %s came before; the call began before the thread or the recording, or met a loss of records",
			spans->exit, spans->enter);
	if (spans->without_room)
		dictionary_add_note(
			dict, "unpaired", 0, spans->without_room,
			"spans were left out of span-time, since too many samples of %s were open at once; check that each is followed by one of %s",
			spans->enter, spans->exit);
}
