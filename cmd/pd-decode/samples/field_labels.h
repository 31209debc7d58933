/* Makes a label of each field of a tracepoint, kprobe or uprobe, and keeps the events' formats.
 * Set `recording` and `dict`, and zero the rest. */
#ifndef PD_DECODE_FIELD_LABELS_H
#define PD_DECODE_FIELD_LABELS_H
#include "cmd/pd-decode/file/recording.h"
#include "cmd/pd-decode/file/sample_fields.h"
#include "common/sample/sample.h"
#include "common/sample/trace_format.h"

#define FIELD_HEAD_MOST 32

/* Private: how to make one field's label. */
struct field_plan {
	const struct trace_field *field;
	/* The start of the label, if the field is plain: a number or a short text in a fixed place.
	 */
	char head[FIELD_HEAD_MOST];
	uint8_t head_size;
};

struct traced_event {
	struct trace_format *format; /* NULL if the recording lacks it, or it is damaged */
	string_id text; /* of that format */
	/* Private. */
	bool looked_for, has_bad_sample;
	VEC(struct field_plan) plans; /* without the fields that every event has */
	uint32_t fixed_size; /* raw bytes that hold all the plain fields */
	const char *name;
};

struct field_labels {
	struct recording *recording;
	struct dictionary *dict;
	VEC(struct traced_event) events;
};

/* Borrowed until the next call. The first call for an event tells what is wrong with its format,
 * under `name`, which must last. */
struct traced_event *field_labels_event(struct field_labels *labels, uint32_t event,
					const char *name);
/* Appends the labels of a sample of that event. */
void field_labels_add(struct field_labels *labels, struct traced_event *event,
		      const struct sample_fields *fields, struct buffer *packed);
void field_labels_release(struct field_labels *labels);

#endif
