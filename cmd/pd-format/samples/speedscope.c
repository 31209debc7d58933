/* --speedscope: a "sampled" profile for each thread, after
 * https://www.speedscope.app/file-format-schema.json. */
#include <inttypes.h>
#include <stdio.h>

#include "cmd/pd-format/samples/text_cache.h"
#include "cmd/pd-format/shared/captions.h"
#include "cmd/pd-format/shared/export.h"
#include "cmd/pd-format/shared/json.h"

struct moment {
	uint64_t time, weight;
	stack_id stack;
};

/* One thread's samples of one event. */
struct thread {
	event_id event;
	uint32_t pid, tid;
	string_id comm; /* its last */
	uint64_t latest, total;
	bool out_of_order;
	VEC(struct moment) moments;
};

/* A caption's number and a comma, to be copied whole. */
struct numeral {
	char text[15];
	uint8_t size;
};

struct speedscope {
	struct export *export;
	struct captions captions;
	VEC(struct thread) threads;
	struct pairmap thread_index;
	VEC(struct numeral) numerals; /* by caption */
	struct text_cache stack_texts;
};

static void speedscope_release(struct speedscope *file)
{
	vec_each(&file->threads, thread)
		vec_release(&thread->moments);
	vec_release(&file->threads);
	pairmap_release(&file->thread_index);
	vec_release(&file->numerals);
	text_cache_release(&file->stack_texts);
	captions_release(&file->captions);
}

/* A caption is its entry in the file's list of frames. */
static void spell(struct buffer *out, const struct caption *caption)
{
	buffer_add_text(out, "{\"name\":");
	json_add_string(out, caption->name);
	buffer_add_text(out, ",\"file\":");
	json_add_string(out, *caption->file ? caption->file : caption->dso);
	if (*caption->file && caption->declaration_line) {
		buffer_add_text(out, ",\"line\":");
		buffer_add_decimal(out, caption->declaration_line);
	}
	buffer_add_char(out, '}');
}

static struct thread *thread_of(struct speedscope *file, const struct sample *sample)
{
	const uint64_t ids = (uint64_t)sample->pid << 32 | sample->tid;
	const uint64_t kind = (uint64_t)thread_stand_in(sample) << 32 | sample->event;
	uint64_t number = pairmap_get(&file->thread_index, ids, kind);
	if (!number) {
		vec_push(&file->threads, (struct thread){ .event = sample->event,
							  .pid = sample->pid,
							  .tid = sample->tid });
		number = file->threads.count;
		pairmap_put(&file->thread_index, ids, kind, number);
	}
	return &file->threads.items[number - 1];
}

static void add_sample(struct speedscope *file, const struct sample *sample)
{
	struct thread *thread = thread_of(file, sample);
	const struct moment moment = {
		.time = sample->time,
		.weight = weigh(total_of(sample), file->export->plan->by_samples),
		.stack = stacks_add(&file->captions.stacks, &sample->stack),
	};
	vec_push(&thread->moments, moment);
	thread->total += moment.weight;
	if (sample->time < thread->latest) {
		thread->out_of_order = true;
	} else {
		thread->latest = sample->time;
		thread->comm = sample->comm;
	}
}

static int compare_moments(const void *left, const void *right, void *context)
{
	(void)context;
	const struct moment *a = left, *b = right;
	return COMPARE(a->time, b->time) ?: COMPARE(a->stack, b->stack);
}

/* Heaviest first, since speedscope opens on the first. */
static int compare_threads(const void *left, const void *right, void *context)
{
	const struct thread *a = left, *b = right;
	if (a->total != b->total)
		return COMPARE(b->total, a->total);
	if (a->pid != b->pid || a->tid != b->tid)
		return COMPARE(a->pid, b->pid) ?: COMPARE(a->tid, b->tid);
	return strcmp(comm_name(context, a->comm), comm_name(context, b->comm));
}

static void spell_numerals(struct speedscope *file)
{
	for (uint32_t caption = 0; caption < file->captions.spellings.keys.count; caption++) {
		struct numeral *numeral = vec_at(&file->numerals, caption);
		numeral->size =
			snprintf(numeral->text, sizeof(numeral->text), "%" PRIu32 ",", caption);
	}
}

/* ",[1,2,3]" */
static void render_stack(void *context, struct buffer *out, stack_id stack)
{
	const struct speedscope *file = context;
	const struct numeral *numerals = file->numerals.items;
	const struct stack_items items = stacks_get(&file->captions.stacks, stack);
	buffer_add_text(out, ",[");
	char *to = buffer_room(out, items.count * sizeof(*numerals));
	for (size_t i = 0; i < items.count; i++) {
		const struct numeral *numeral = &numerals[items.items[i]];
		memcpy(to, numeral, sizeof(*numeral));
		to += numeral->size;
	}
	to[-1] = ']';
	out->size = to - out->bytes;
}

static void add_profile_head(const struct speedscope *file, struct buffer *out,
			     const struct thread *thread)
{
	AUTO_BUFFER name = { 0 };
	buffer_add_text(&name, comm_name(file->export->dict, thread->comm));
	if (thread->pid != NO_ID && thread->tid != NO_ID)
		buffer_printf(&name, " (pid %" PRIu32 ", tid %" PRIu32 ")", thread->pid,
			      thread->tid);
	else if (thread->tid != NO_ID)
		buffer_printf(&name, " (tid %" PRIu32 ")", thread->tid);
	else if (thread->pid != NO_ID)
		buffer_printf(&name, " (pid %" PRIu32 ")", thread->pid);
	const bool timed =
		!file->export->plan->by_samples && export_is_timed(file->export, thread->event);

	buffer_add_text(out, "{\"type\":\"sampled\",\"name\":");
	json_add_string(out, buffer_text(&name));
	buffer_printf(out, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":%" PRIu64,
		      timed ? "nanoseconds" : "none", thread->total);
}

/* Most samples weigh what the one before did. */
static void add_weights(struct buffer *out, const struct thread *thread)
{
	AUTO_BUFFER last = { 0 };
	vec_each(&thread->moments, moment) {
		const bool first = moment == thread->moments.items;
		if (first || moment->weight != moment[-1].weight) {
			last.size = 0;
			buffer_add_char(&last, ',');
			buffer_add_decimal(&last, moment->weight);
		}
		buffer_add(out, last.bytes + first, last.size - first);
	}
}

static bool write_profile(struct speedscope *file, struct thread *thread, struct output *out,
			  struct error *err)
{
	struct buffer *text = output_buffer(out);
	if (thread->out_of_order)
		vec_sort(&thread->moments, compare_moments, NULL);
	add_profile_head(file, text, thread);

	buffer_add_text(text, ",\"samples\":[");
	vec_each(&thread->moments, moment) {
		const struct interned stack = text_cache_get(&file->stack_texts, moment->stack);
		const bool first = moment == thread->moments.items;
		buffer_add(text, (const char *)stack.bytes + first, stack.size - first);
		if (!output_drain(out, err))
			return false;
	}
	buffer_add_text(text, "],\"weights\":[");
	add_weights(text, thread);
	buffer_add_text(text, "]}");
	return output_drain(out, err);
}

static void add_file_head(const struct speedscope *file, struct buffer *out, event_id event)
{
	buffer_add_text(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
			     "\"exporter\":\"pd-format@" PD_VERSION "\",\"name\":");
	json_add_string(out, file->export->plan->title
				     ?: dictionary_event_name(file->export->dict, event));
	buffer_add_text(out, ",\"activeProfileIndex\":0,\n\"shared\":{\"frames\":[");
	vec_each(&file->captions.spellings.keys, caption) {
		buffer_add_text(out, caption == file->captions.spellings.keys.items ? "\n" : ",\n");
		buffer_add(out, caption->bytes, caption->size);
	}
	buffer_add_text(out, "]},\n\"profiles\":[");
}

static bool write_samples(struct export *export, struct error *err)
{
	__attribute__((cleanup(speedscope_release))) struct speedscope file = {
		.export = export, .stack_texts = { .render = render_stack, .context = &file }
	};
	captions_init(&file.captions, export->dict, spell);
	struct sample sample;
	while (export_next(export, &sample, err))
		add_sample(&file, &sample);
	if (error_is_set(err))
		return false;

	const event_id event = export_main_event(export);
	free(export_tell_choice(export));
	vec_sort(&file.threads, compare_threads, export->dict);
	spell_numerals(&file);
	add_file_head(&file, output_buffer(export->out), event);
	const char *separator = "\n";
	vec_each(&file.threads, thread) {
		if (thread->event != event)
			continue;
		buffer_add_text(output_buffer(export->out), separator);
		separator = ",\n";
		if (!write_profile(&file, thread, export->out, err))
			return false;
	}
	buffer_add_text(output_buffer(export->out), "]}\n");
	return true;
}

const struct format format_speedscope = { "speedscope",
					  "a speedscope file, with a profile for each thread",
					  SETTING_WEIGHT | SETTING_TITLE, .needs = NEEDS_STACKS,
					  .write_samples = write_samples };
