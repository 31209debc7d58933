/* The text that --script shows for the fields of a tracepoint's sample: what its format says, or
 * else its labels as NAME=VALUE. Set `dict`, which must never forget, and zero the rest. */
#ifndef PD_FORMAT_FIELD_TEXT_H
#define PD_FORMAT_FIELD_TEXT_H
#include "cmd/pd-format/fields/print_fmt.h"

struct compiled_format {
	struct trace_format *format; /* these two may be NULL */
	struct print_fmt *print;
};

struct field_text {
	const struct dictionary *dict;
	/* Private. */
	VEC(struct compiled_format) formats;
	struct pairmap by_text; /* to 1 + an index in those */
	struct buffer room;
};

/* Appends printable text and tabs, but no newline. A sample that is no tracepoint's has none. */
void field_text_add(struct field_text *fields, const struct sample *sample, struct buffer *out);
void field_text_release(struct field_text *fields);

#define AUTO_FIELD_TEXT __attribute__((cleanup(field_text_release))) struct field_text

#endif
