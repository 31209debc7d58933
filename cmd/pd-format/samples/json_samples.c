/* --json on samples: one object a line, with the fields of the text stream. */
#include "cmd/pd-format/samples/text_cache.h"
#include "cmd/pd-format/shared/export.h"
#include "cmd/pd-format/shared/json.h"
#include "common/base/text.h"

struct json_lines {
	struct export *export;
	struct text_cache names; /* "symbol","inlined" */
	struct text_cache places; /* "dso":...,"sym":...,"offset":...,"file":...,"line":... */
};

static void add_key(struct buffer *out, const char *name)
{
	buffer_add_text(out, ",\"");
	buffer_add_text(out, name);
	buffer_add_text(out, "\":");
}

static void add_text(struct buffer *out, const char *name, const char *text)
{
	add_key(out, name);
	json_add_string(out, text && *text ? text : NULL);
}

static void add_number(struct buffer *out, const char *name, uint64_t value, bool known)
{
	add_key(out, name);
	if (known)
		buffer_add_decimal(out, value);
	else
		buffer_add_text(out, "null");
}

/* As a string, because most readers of JSON round numbers to 53 bits. */
static void add_address(struct buffer *out, const char *name, uint64_t value)
{
	add_key(out, name);
	buffer_add_text(out, "\"0x");
	buffer_add_hex(out, value);
	buffer_add_char(out, '"');
}

static void render_names(void *context, struct buffer *out, frame_id frame)
{
	struct dictionary *dict = context;
	for (uint32_t level = 0; level < frame_name_count(&dict->frames.items[frame]); level++) {
		const string_id name = dictionary_frame_name(dict, frame, level);
		if (level)
			buffer_add_char(out, ',');
		json_add_string(out, dictionary_string(dict, name));
	}
}

static void render_place(void *context, struct buffer *out, frame_id id)
{
	struct dictionary *dict = context;
	const string_id name = dictionary_frame_name(dict, id, 0);
	const struct frame *frame = &dict->frames.items[id];
	const struct location innermost = frame_location(frame, INNERMOST_LEVEL);

	buffer_add_text(out, "\"dso\":");
	json_add_string(out, dictionary_module_name(dict, frame->module));
	add_text(out, "sym", dictionary_string(dict, name));
	if (frame->flags & FRAME_NO_OFFSET)
		add_text(out, "offset", NULL);
	else
		add_address(out, "offset", frame->offset);
	add_text(out, "file", dictionary_string(dict, innermost.file));
	add_number(out, "line", innermost.line, innermost.line);
}

static void add_branch(struct json_lines *json, struct buffer *out, const struct branch *branch)
{
	const struct jump *jump = &json->export->dict->jumps.items[branch->jump];
	buffer_add_text(out, "{\"from\":{");
	text_cache_append(&json->places, out, jump->from);
	buffer_add_text(out, "},\"to\":{");
	text_cache_append(&json->places, out, jump->to);
	buffer_add_char(out, '}');
	add_number(out, "cycles", branch->cycles, branch->cycles);
	add_key(out, "mispredicted");
	if (jump->flags & BRANCH_MISPREDICTED)
		buffer_add_text(out, "true}");
	else
		buffer_add_text(out, jump->flags & BRANCH_PREDICTED ? "false}" : "null}");
}

static void add_labels(struct buffer *out, struct labels labels)
{
	const char *before = ",\"labels\":{";
	for (struct label label; labels_next(&labels, &label); before = ",") {
		buffer_add_text(out, before);
		json_add_string(out, label.name);
		buffer_add_char(out, ':');
		/* JSON has no hexadecimal, so that stays a string, as addresses do. */
		(label.is_number && is_plain_number(label.value)
			 ? buffer_add_text
			 : json_add_string)(out, label.value);
	}
	buffer_add_char(out, '}');
}

/* The fields that only some recordings have. */
static void add_extras(struct json_lines *json, struct buffer *out, const struct sample *sample)
{
	if (sample->branch_count)
		add_key(out, "branches");
	for (uint32_t i = 0; i < sample->branch_count; i++) {
		buffer_add_char(out, i ? ',' : '[');
		add_branch(json, out, &sample->branches[i]);
	}
	if (sample->branch_count)
		buffer_add_char(out, ']');

	if (sample->has & SAMPLE_HAS_ADDRESS)
		add_address(out, "address", sample->address);
	if (sample->has & SAMPLE_HAS_WEIGHT)
		add_number(out, "weight", sample->weight, true);
	if (sample->has & SAMPLE_HAS_DATA_SOURCE)
		add_address(out, "data_source", sample->data_source);
	if (sample->raw_size) {
		buffer_add_text(out, ",\"raw\":\"");
		buffer_add_hex_bytes(out, sample->raw, sample->raw_size);
		buffer_add_char(out, '"');
	}
}

static void add_sample(struct json_lines *json, struct buffer *out, const struct sample *sample)
{
	buffer_add_text(out, "{\"time\":");
	if (sample->time == NO_TIME)
		buffer_add_text(out, "null");
	else
		buffer_add_time(out, sample->time);
	add_text(out, "event", dictionary_event_name(json->export->dict, sample->event));
	add_number(out, "cpu", sample->cpu, sample->cpu != NO_ID);
	add_number(out, "pid", sample->pid, sample->pid != NO_ID);
	add_number(out, "tid", sample->tid, sample->tid != NO_ID);
	add_text(out, "comm", dictionary_string(json->export->dict, sample->comm));
	add_number(out, "period", sample->period, true);
	add_number(out, "count", sample->count, true);
	buffer_add_char(out, ',');
	text_cache_append(&json->places, out, sample->ip);
	add_text(out, "stop", stop_reason_name(sample->stop));

	buffer_add_text(out, ",\"stack\":[");
	for (uint32_t i = sample->stack.depth; i--;) {
		text_cache_append(&json->names, out, sample->stack.frames[i]);
		buffer_add_char(out, i ? ',' : ']');
	}
	add_extras(json, out, sample);
	if (sample->labels.size)
		add_labels(out, sample->labels);
	buffer_add_text(out, "}\n");
}

static bool write_samples(struct export *export, struct error *err)
{
	struct json_lines json = {
		.export = export,
		.names = { .render = render_names, .context = export->dict },
		.places = { .render = render_place, .context = export->dict },
	};
	struct sample sample;
	while (output_drain(export->out, err) && export_next(export, &sample, err))
		add_sample(&json, output_buffer(export->out), &sample);
	text_cache_release(&json.names);
	text_cache_release(&json.places);
	return !error_is_set(err);
}

const struct format format_json_samples = { "json", "one JSON object a sample", .streams = true,
					    .needs = NEEDS_STACKS, .write_samples = write_samples };
