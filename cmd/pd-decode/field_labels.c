#include "cmd/pd-decode/field_labels.h"

#include "common/base/text.h"

static void read_format(struct field_labels *labels, struct traced_event *event, uint64_t id)
{
	struct recording *recording = labels->recording;
	const char *text = tracepoints_format(&recording->features.tracepoints, id);
	if (!text) {
		dictionary_add_note(
			labels->dict, "fields", 0, 0,
			"the samples of %s have no fields, since its format is not in %s; perf writes the formats when it ends",
			event->name, recording->name);
		return;
	}
	struct error err = { 0 };
	event->format = trace_format_parse(text, &err);
	if (!event->format) {
		damage_add(&recording->damage, 0,
			   "the format of %s %s, so its samples have no fields", event->name,
			   err.message);
		return;
	}
	event->text = dictionary_add_string(labels->dict, text);
	vec_each(&event->format->fields, field) {
		if (!starts_with(field->name, "common_"))
			break;
		event->first_own_field++;
	}
}

struct traced_event *field_labels_event(struct field_labels *labels, uint32_t event,
					const char *name)
{
	struct traced_event *traced = vec_at(&labels->events, event);
	if (unlikely(!traced->looked_for)) {
		traced->looked_for = true;
		traced->name = name;
		read_format(labels, traced,
			    labels->recording->events.list.items[event].attr.config);
	}
	return traced;
}

static inline void add_item(struct buffer *packed, const struct trace_field *field,
			    struct cursor *bytes)
{
	const uint64_t value = trace_field_item(field, bytes);
	if (field->is_pointer) {
		buffer_add(packed, "0x", 2);
		buffer_add_hex(packed, value);
	} else if (field->is_signed && (int64_t)value < 0) {
		buffer_add_char(packed, '-');
		buffer_add_decimal(packed, -value);
	} else {
		buffer_add_decimal(packed, value);
	}
}

/* A label is never empty, so an empty string or array gives none. */
static inline void add_field(struct buffer *packed, const struct trace_field *field,
			     struct cursor bytes)
{
	if (bytes.left < field->item_size || (field->shape == TRACE_TEXT && !*bytes.at))
		return;
	const bool is_number = field->shape != TRACE_TEXT && bytes.left < 2U * field->item_size;
	labels_begin(packed, field->name, is_number);
	if (field->shape == TRACE_TEXT) {
		buffer_add(packed, bytes.at, strnlen((const char *)bytes.at, bytes.left));
	} else {
		for (add_item(packed, field, &bytes); bytes.left >= field->item_size;) {
			buffer_add_char(packed, ',');
			add_item(packed, field, &bytes);
		}
	}
	labels_end(packed);
}

void field_labels_add(struct field_labels *labels, struct traced_event *event,
		      const struct sample_fields *fields, struct buffer *packed)
{
	const struct trace_format *format = event->format;
	for (size_t i = event->first_own_field; format && i < format->fields.count; i++) {
		const struct trace_field *field = &format->fields.items[i];
		const struct cursor bytes =
			trace_field_bytes(format, field, fields->raw, fields->raw_size);
		if (likely(!bytes.overran)) {
			add_field(packed, field, bytes);
		} else if (!event->has_short_sample) {
			event->has_short_sample = true;
			damage_add(
				&labels->recording->damage, 0,
				"some samples of %s are too short for their field %s, and lack it",
				event->name, field->name);
		}
	}
}

void field_labels_release(struct field_labels *labels)
{
	vec_each(&labels->events, event)
		trace_format_free(event->format);
	vec_release(&labels->events);
}
