#include "cmd/pd-decode/samples/field_labels.h"

#include "common/base/digits.h"
#include "common/base/text.h"

/* Only fields that overlap can make so many bytes of one record. */
#define LABELS_MOST (1 << 19)

#define PLAIN_TEXT_MOST 32
/* For the label of a plain field. No number needs more than such a text. */
#define PLAIN_ROOM (FIELD_HEAD_MOST + PLAIN_TEXT_MOST + 1)

static void plan_field(struct traced_event *event, const struct trace_field *field)
{
	struct field_plan plan = { .field = field };
	AUTO_BUFFER head = { 0 };
	labels_begin(&head, field->name, field->shape == TRACE_INTEGER);
	if (field->place == TRACE_FIXED && field->shape != TRACE_ARRAY &&
	    field->size <= PLAIN_TEXT_MOST && head.size <= sizeof(plan.head)) {
		memcpy(plan.head, head.bytes, head.size);
		plan.head_size = head.size;
		if (event->fixed_size < field->offset + field->size)
			event->fixed_size = field->offset + field->size;
	}
	vec_push(&event->plans, plan);
}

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
	vec_each(&event->format->fields, field)
		if (event->plans.count || !starts_with(field->name, "common_"))
			plan_field(event, field);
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

/* With room for "0x" or a sign. */
#define ITEM_ROOM (2 + DIGITS_ROOM)

static inline char *put_item(char *to, const struct trace_field *field, uint64_t value)
{
	if (field->is_hex)
		return digits_hex(mempcpy(to, "0x", 2),
				  field->item_size < 8
					  ? value % (UINT64_C(1) << 8 * field->item_size)
					  : value);
	const bool is_negative = field->is_signed && (int64_t)value < 0;
	*to = '-';
	return digits_decimal(to + is_negative, is_negative ? -value : value);
}

static void add_item(struct buffer *packed, const struct trace_field *field, uint64_t value)
{
	char *start = buffer_room(packed, ITEM_ROOM);
	packed->size += put_item(start, field, value) - start;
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

static inline char *put_text(char *to, const uint8_t *text, uint32_t size)
{
	for (uint32_t i = 0; i < size && text[i]; i++)
		*to++ = (char)text[i];
	return to;
}

/* What add_field() does, several times as fast, for as long as the fields are plain. Returns the
 * first that is not. */
__attribute__((flatten)) static const struct field_plan *
add_plain(struct buffer *packed, const struct tracepoints *tracepoints,
	  const struct field_plan *plan, const struct field_plan *end, struct cursor raw)
{
	char *to = buffer_room(packed, (end - plan) * PLAIN_ROOM);
	for (; plan < end && plan->head_size; plan++) {
		const struct trace_field field = *plan->field;
		struct cursor bytes = { raw.at + field.offset, sizeof(uint64_t), raw.big_endian,
					false };
		char *value = (char *)memcpy(to, plan->head, sizeof(plan->head)) + plan->head_size;
		if (field.shape == TRACE_TEXT) {
			if (!*bytes.at)
				continue;
			to = put_text(value, bytes.at, field.size);
		} else {
			const uint64_t number = trace_field_item(&field, &bytes);
			if (unlikely(field.points_to_text) &&
			    tracepoints_string(tracepoints, number))
				break;
			to = put_item(value, &field, number);
		}
		*to++ = '\0';
	}
	packed->size = to - packed->bytes;
	return plan;
}

void field_labels_add(struct field_labels *labels, struct traced_event *event,
		      const struct sample_fields *fields, struct buffer *packed)
{
	if (!event->plans.count)
		return;
	const struct tracepoints *tracepoints = &labels->recording->features.tracepoints;
	const struct cursor raw = { fields->raw, fields->raw_size, event->format->big_endian,
				    false };
	const struct field_plan *plan = event->plans.items, *end = plan + event->plans.count;
	for (; plan < end; plan++) {
		if (plan->head_size && likely(raw.left >= event->fixed_size) &&
		    (plan = add_plain(packed, tracepoints, plan, end, raw)) == end)
			return;
		const size_t start = packed->size;
		if (unlikely(!add_field(packed, tracepoints, event->format, plan->field, fields)))
			tell_once(labels, event, "are too short for", plan->field);
		if (unlikely(packed->size > LABELS_MOST)) {
			packed->size = start;
			tell_once(labels, event, "overflow at", plan->field);
			return;
		}
	}
}

void field_labels_release(struct field_labels *labels)
{
	vec_each(&labels->events, event) {
		trace_format_free(event->format);
		vec_release(&event->plans);
	}
	vec_release(&labels->events);
}
