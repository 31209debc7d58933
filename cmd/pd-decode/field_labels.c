#include "cmd/pd-decode/field_labels.h"

#include "common/base/text.h"

/* Only fields that overlap can make so many bytes of one record. */
#define LABELS_MOST (1 << 19)

static void read_format(struct field_labels *labels, struct traced_event *event, uint64_t id)
{
	struct recording *recording = labels->recording;
	const char *text = tracepoints_format(&recording->features.tracepoints, id);
	if (!text) {
		damage_add(
			&recording->damage, 0,
			"the format of %s is missing (perf writes it when it ends), so its samples have no fields",
			event->name);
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

static inline void add_item(struct buffer *packed, const struct trace_field *field, uint64_t value)
{
	if (field->is_hex) {
		buffer_add(packed, "0x", 2);
		buffer_add_hex(packed, value & UINT64_MAX >> (64 - 8 * field->item_size));
	} else if (field->is_signed && (int64_t)value < 0) {
		buffer_add_char(packed, '-');
		buffer_add_decimal(packed, -value);
	} else {
		buffer_add_decimal(packed, value);
	}
}

static inline void add_integer(struct buffer *packed, const struct tracepoints *tracepoints,
			       const struct trace_field *field, uint64_t value)
{
	const char *text = field->points_to_text ? tracepoints_string(tracepoints, value) : NULL;
	if (likely(!text)) {
		labels_begin(packed, field->name, true);
		add_item(packed, field, value);
		labels_end(packed);
	} else if (*text) {
		labels_add(packed, (struct label){ field->name, text, false });
	}
}

static inline void add_part(struct buffer *packed, const struct trace_field *field,
			    struct cursor bytes)
{
	if (field->shape == TRACE_TEXT) {
		buffer_add(packed, bytes.at, strnlen((const char *)bytes.at, bytes.left));
		return;
	}
	while (bytes.left >= field->item_size) {
		add_item(packed, field, trace_field_item(field, &bytes));
		buffer_add(packed, ",", bytes.left >= field->item_size);
	}
}

/* False if the sample is too short. A label is never empty, so an empty string or array gives
 * none. */
static inline bool add_field(struct buffer *packed, const struct tracepoints *tracepoints,
			     const struct trace_format *format, const struct trace_field *field,
			     const struct sample_fields *sample)
{
	struct cursor bytes = trace_field_bytes(format, field, sample->raw, sample->raw_size);
	if (unlikely(bytes.overran))
		return false;
	if (field->shape == TRACE_INTEGER) {
		add_integer(packed, tracepoints, field, trace_field_item(field, &bytes));
		return true;
	}
	const size_t start = packed->size, parts = trace_field_parts(field);
	labels_begin(packed, field->name,
		     field->shape == TRACE_ARRAY && parts == 1 &&
			     bytes.left < 2U * field->item_size);
	const size_t value = packed->size;
	add_part(packed, field, bytes);
	for (uint32_t i = 1; i < parts && !bytes.overran && packed->size <= LABELS_MOST; i++) {
		const struct trace_field part = trace_field_part(field, i);
		bytes = trace_field_bytes(format, &part, sample->raw, sample->raw_size);
		buffer_add_char(packed, ',');
		if (!bytes.overran)
			add_part(packed, field, bytes);
	}
	if (bytes.overran || packed->size == value)
		packed->size = start;
	else
		labels_end(packed);
	return !bytes.overran;
}

static void tell_once(struct field_labels *labels, struct traced_event *event, const char *fault,
		      const struct trace_field *field)
{
	if (!event->has_bad_sample)
		damage_add(&labels->recording->damage, 0,
			   "some samples of %s %s their field %s, and lack it", event->name, fault,
			   field->name);
	event->has_bad_sample = true;
}

void field_labels_add(struct field_labels *labels, struct traced_event *event,
		      const struct sample_fields *fields, struct buffer *packed)
{
	const struct trace_format *format = event->format;
	const struct tracepoints *tracepoints = &labels->recording->features.tracepoints;
	for (size_t i = event->first_own_field; format && i < format->fields.count; i++) {
		const struct trace_field *field = &format->fields.items[i];
		const size_t start = packed->size;
		if (unlikely(!add_field(packed, tracepoints, format, field, fields)))
			tell_once(labels, event, "are too short for", field);
		if (unlikely(packed->size > LABELS_MOST)) {
			packed->size = start;
			tell_once(labels, event, "overflow at", field);
			return;
		}
	}
}

void field_labels_release(struct field_labels *labels)
{
	vec_each(&labels->events, event)
		trace_format_free(event->format);
	vec_release(&labels->events);
}
