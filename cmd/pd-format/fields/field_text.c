#include "cmd/pd-format/fields/field_text.h"

#include "common/base/event_name.h"
#include "common/base/text.h"

static const struct print_fmt *print_of(struct field_text *fields, string_id text)
{
	const uint64_t place = pairmap_get(&fields->by_text, text, 0);
	if (likely(place))
		return fields->formats.items[place - 1].print;
	struct error ignored = { 0 }; /* The labels stand in. */
	struct trace_format *format =
		trace_format_parse(dictionary_string(fields->dict, text), &ignored);
	struct print_fmt *print = format ? print_fmt_compile(format) : NULL;
	vec_push(&fields->formats, (struct compiled_format){ format, print });
	pairmap_put(&fields->by_text, text, 0, fields->formats.count);
	return print;
}

static void add_pairs(struct buffer *out, struct labels labels)
{
	for (struct label label; labels_next(&labels, &label);)
		buffer_printf(out, "%s=%s%s", label.name, label.value, labels.size ? " " : "");
}

/* Other events have raw bytes too, but only tracepoints are called SYSTEM:NAME. */
static bool is_of_tracepoint(const struct dictionary *dict, const struct sample *sample)
{
	if (!sample->raw_size || sample->raw_format)
		return sample->raw_size;
	const struct name_part name =
		event_name_parse(dictionary_event_name(dict, sample->event)).head;
	return memchr(name.text, ':', name.size);
}

void field_text_add(struct field_text *fields, const struct sample *sample, struct buffer *out)
{
	if (!is_of_tracepoint(fields->dict, sample))
		return;
	struct buffer *room = &fields->room;
	const struct print_fmt *print =
		sample->raw_format ? print_of(fields, sample->raw_format) : NULL;
	room->size = 0;
	if (!print || !print_fmt_run(print, sample, room)) {
		room->size = 0;
		add_pairs(room, sample->labels);
	}
	for (char *rest = buffer_text(room); rest; buffer_add(out, "\t", rest != NULL))
		text_make_printable(out, strsep(&rest, "\t"));
}

void field_text_release(struct field_text *fields)
{
	vec_each(&fields->formats, compiled) {
		print_fmt_free(compiled->print);
		trace_format_free(compiled->format);
	}
	vec_release(&fields->formats);
	pairmap_release(&fields->by_text);
	buffer_release(&fields->room);
}
