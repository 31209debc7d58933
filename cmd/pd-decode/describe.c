#include "cmd/pd-decode/describe.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "common/sample/origin.h"

/* In the order of their bits. */
static const char *const field_names[] = {
	"IP",
	"TID",
	"TIME",
	"ADDR",
	"READ",
	"CALLCHAIN",
	"ID",
	"CPU",
	"PERIOD",
	"STREAM_ID",
	"RAW",
	"BRANCH_STACK",
	"REGS_USER",
	"STACK_USER",
	"WEIGHT",
	"DATA_SRC",
	"IDENTIFIER",
	"TRANSACTION",
	"REGS_INTR",
	"PHYS_ADDR",
	"AUX",
	"CGROUP",
	"DATA_PAGE_SIZE",
	"CODE_PAGE_SIZE",
	"WEIGHT_STRUCT",
};

static void add_text_line(struct buffer *out, const char *name, const char *value)
{
	if (!value)
		return;
	buffer_printf(out, "%s\t", name);
	text_escape(out, value, "");
	buffer_add_char(out, '\n');
}

static void add_number_line(struct buffer *out, const char *name, uint64_t value)
{
	if (value)
		buffer_printf(out, "%s\t%" PRIu64 "\n", name, value);
}

static void start_event_line(struct buffer *out, const struct dictionary *dict, event_id event)
{
	buffer_add_text(out, "event\t");
	text_escape(out, dictionary_event_name(dict, event), "");
}

static void add_attr(struct buffer *out, const struct attr *attr)
{
	buffer_printf(out, "\ttype=%" PRIu32 "\tconfig=0x%" PRIx64 "\t%s=%" PRIu64 "\tfields=",
		      attr->type, attr->config, attr->frequency ? "frequency" : "period",
		      attr->period);
	const char *separator = "";
	for (unsigned bit = 0; bit < 64; bit++) {
		if (!(attr->sample_type >> bit & 1))
			continue;
		if (bit < ARRAY_SIZE(field_names))
			buffer_printf(out, "%s%s", separator, field_names[bit]);
		else
			buffer_printf(out, "%sBIT%u", separator, bit);
		separator = "|";
	}
	if (attr->sample_type & FIELD_STACK_USER)
		buffer_printf(out, "\tstack_size=%" PRIu32, attr->stack_size);
	if (attr->sample_type & FIELD_BRANCH_STACK)
		buffer_printf(out, "\tbranch_filter=0x%" PRIx64, attr->branch_filter);
	buffer_add_char(out, '\n');
}

void describe_header(struct buffer *out, const struct recording *recording, struct decoder *decoder,
		     const struct dictionary *dict)
{
	const struct features *features = &recording->features;
	add_text_line(out, "recording", recording->name);
	add_text_line(out, "container",
		      recording->piped		   ? "pipe"
		      : recording->parts.count > 1 ? "directory"
						   : "file");
	add_text_line(out, "byte-order", recording->big_endian ? "big-endian" : "little-endian");
	add_text_line(out, "hostname", features->hostname);
	add_text_line(out, "release", features->release);
	add_text_line(out, "arch", features->arch);
	add_text_line(out, "version", features->version);
	add_text_line(out, "cpu", features->cpu_description);
	add_text_line(out, "cpu-id", features->cpu_id);
	add_number_line(out, "cpus-online", features->cpus_online);
	add_number_line(out, "cpus-available", features->cpus_available);
	add_number_line(out, "memory-kb", features->memory_kilobytes);
	add_text_line(out, "command", features->command_line);
	for (uint32_t i = 0; i < recording->events.list.count; i++) {
		start_event_line(out, dict, decoder_event(decoder, i));
		add_attr(out, &recording->events.list.items[i].attr);
	}
	for (size_t i = 0; i < features->build_ids.count; i++) {
		buffer_add_text(out, "build-id\t");
		add_text_line(out, features->build_ids.items[i].hex,
			      features->paths.keys.items[i].bytes);
	}
	vec_each(&features->mapped_build_ids.keys, key) {
		const char *hex = key->bytes, *space = strchr(hex, ' ');
		buffer_printf(out, "build-id\t%.*s", (int)(space - hex), hex);
		add_text_line(out, "", space + 1);
	}
}

void summary_add(struct summary *summary, const struct sample *sample)
{
	total_add(vec_at(&summary->events, sample->event), total_of(sample));
	time_range_add(&summary->times, sample->time);
}

static void add_time_line(struct buffer *out, const char *name, uint64_t time)
{
	buffer_printf(out, "%s\t", name);
	buffer_add_time(out, time);
	buffer_add_char(out, '\n');
}

/* Takes the event's total out of the summary, and returns its samples. */
static uint64_t take_event_line(struct buffer *out, const struct dictionary *dict,
				struct summary *summary, event_id event)
{
	struct total sum = { 0 };
	struct total *kept = vec_at(&summary->events, event);
	SWAP(sum, *kept);
	start_event_line(out, dict, event);
	buffer_printf(out, "\tsamples=%" PRIu64 "\tperiod=%" PRIu64 "\n", sum.samples, sum.period);
	return sum.samples;
}

void describe_stats(struct buffer *out, const struct recording *recording, struct decoder *decoder,
		    const struct dictionary *dict, struct summary *summary)
{
	const struct record_counts *counts = decoder_counts(decoder);
	for (uint32_t type = 0; type <= record_counts_highest_type(counts); type++) {
		uint64_t count = record_counts_of_type(counts, type);
		if (count && record_type_name(type))
			buffer_printf(out, "records\t%s\t%" PRIu64 "\n", record_type_name(type),
				      count);
		else if (count)
			buffer_printf(out, "records\tUNKNOWN_%" PRIu32 "\t%" PRIu64 "\n", type,
				      count);
	}
	uint64_t samples = 0;
	for (uint32_t i = 0; i < recording->events.list.count; i++)
		samples += take_event_line(out, dict, summary, decoder_event(decoder, i));
	/* What is left is of the events that pd-decode has made. */
	for (event_id event = 0; event < summary->events.count; event++)
		if (summary->events.items[event].samples)
			samples += take_event_line(out, dict, summary, event);
	buffer_printf(out, "samples\t%" PRIu64 "\nlost\t%" PRIu64 "\n", samples,
		      record_counts_lost(counts));
	if (summary->times.first != NO_TIME) {
		add_time_line(out, "first-time", summary->times.first);
		add_time_line(out, "last-time", summary->times.last);
	}
}

/* A compressed copy of a recording is the same recording, and gives the same stream. */
static char *name_without_compression(const char *name)
{
	const char *dot = strrchr(name, '.');
	const bool has_suffix =
		dot && dot != name &&
		(!strcmp(dot, ".gz") || !strcmp(dot, ".xz") || !strcmp(dot, ".zst"));
	return xstrndup(name, has_suffix ? (size_t)(dot - name) : strlen(name));
}

void describe_origin(struct remarks *remarks, const struct recording *recording,
		     struct time_range times)
{
	const struct features *features = &recording->features;
	AUTO_BUFFER origin = { 0 };
	AUTO_FREE char *name = name_without_compression(recording->name);
	origin_add_fact(&origin, "recording", name);
	origin_add_fact(&origin, "hostname", features->hostname);
	origin_add_fact(&origin, "release", features->release);
	origin_add_fact(&origin, "arch", features->arch);
	origin_add_fact(&origin, "cpu", features->cpu_description);
	origin_add_fact(&origin, "command", features->command_line);
	if (times.first != NO_TIME) {
		origin_add_time(&origin, "first-time", times.first);
		origin_add_time(&origin, "last-time", times.last);
	}
	remarks_add_origin(remarks, buffer_text(&origin));
}

bool describe_stream(struct buffer *out, struct input *stream, const struct inputs *inputs,
		     struct error *err)
{
	AUTO_FREE char *name = xstrdup(input_name(stream));
	AUTO(dictionary) *dict = dictionary_new();
	const struct reader_options options = { .inputs.strict = inputs->strict,
						.opened = stream,
						.streaming = true };
	AUTO(reader) *in = reader_new(dict, &options);
	for (struct sample sample; reader_next(in, &sample, err);)
		continue;
	if (!error_is_set(err) && !dict->remarks.origins.keys.count && !inputs->quiet)
		tell("%s does not say where it came from: it is cut, or a script or an older pd wrote it",
		     name);
	origins_list(&dict->remarks, out);
	return !error_is_set(err);
}
