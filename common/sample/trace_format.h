/* The layout of a tracepoint's, kprobe's or uprobe's raw bytes.
 *
 * The kernel describes it in the text of a tracefs `format` file: a line for each field, and a
 * `print fmt` line that says how to show them. Recordings carry that text. pd puts one line in
 * front of it, for the byte order and the size of a long, and streams carry the result. */
#ifndef PD_TRACE_FORMAT_H
#define PD_TRACE_FORMAT_H
#include "common/base/buffer.h"
#include "common/base/cursor.h"
#include "common/base/error.h"

#define TRACE_NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum trace_shape {
	TRACE_INTEGER,
	TRACE_TEXT, /* which may lack its zero byte */
	TRACE_ARRAY, /* of integers; anything else, such as a struct, is an array of bytes */
};

enum trace_place {
	TRACE_FIXED, /* `size` bytes at `offset` */
	TRACE_REST, /* from `offset` to the end */
	/* The word at `offset` has a length, and a distance from: */
	TRACE_FROM_START, /* the first raw byte (__data_loc) */
	TRACE_FROM_WORD, /* the end of that word (__rel_loc) */
};

struct trace_field {
	const char *name;
	enum trace_shape shape;
	enum trace_place place;
	uint32_t offset, size;
	uint8_t item_size; /* 1, 2, 4 or 8 */
	bool is_signed, is_pointer;
	bool is_hex; /* an address, or a probe's argument of a type such as x64 */
	bool points_to_text; /* which the recording may hold among its printk strings */
};

struct trace_format {
	VEC(struct trace_field) fields; /* in the order of the text; no two have one name */
	const char *print; /* what follows "print fmt: " */
	bool big_endian;
	uint8_t long_size;
	char *text; /* private */
};

/* The text that trace_format_parse() takes, made of the kernel's. The caller frees it. */
char *trace_format_text(const char *of_kernel, size_t size, bool big_endian, unsigned long_size);

/* The text is untrusted. An error says what is wrong with it, to follow "the format ". */
struct trace_format *trace_format_parse(const char *text, struct error *err);
void trace_format_free(struct trace_format *format);
DEFINE_AUTO(trace_format)

/* NULL if there is none. */
const struct trace_field *trace_format_field(const struct trace_format *format, const char *name);

struct trace_integer {
	uint8_t size; /* 0 if the type is not a well-known one */
	bool is_signed;
};

/* By a type's name, such as "unsigned long" or "__le16". */
struct trace_integer trace_integer_named(const char *type, uint8_t long_size);

/* A probe's array of strings is a word for each, and other fields have just one part. */
static inline uint32_t trace_field_parts(const struct trace_field *field)
{
	return field->place >= TRACE_FROM_START ? field->size / sizeof(uint32_t) : 1;
}

static inline struct trace_field trace_field_part(const struct trace_field *field, uint32_t index)
{
	struct trace_field part = *field;
	part.offset += index * sizeof(uint32_t);
	return part;
}

/* The field's bytes among a sample's. The cursor has overrun if they are not all there. */
static inline struct cursor trace_field_bytes(const struct trace_format *format,
					      const struct trace_field *field, const uint8_t *raw,
					      uint32_t raw_size)
{
	const struct cursor all = { .at = raw, .left = raw_size, .big_endian = format->big_endian };
	struct cursor in = all;
	cursor_take(&in, field->offset);
	if (likely(field->place == TRACE_FIXED))
		return cursor_part(&in, field->size);
	if (field->place == TRACE_REST)
		return in;
	const uint32_t word = cursor_u32(&in);
	if (field->place == TRACE_FROM_START && !in.overran)
		in = all;
	cursor_take(&in, word & UINT16_MAX);
	return cursor_part(&in, word >> 16);
}

/* Takes an integer, or the next item of an array, off the field's bytes, and extends its sign. */
static inline uint64_t trace_field_item(const struct trace_field *field, struct cursor *bytes)
{
	switch (field->item_size) {
	case 1:
		return field->is_signed ? (uint64_t)(int8_t)cursor_u8(bytes) : cursor_u8(bytes);
	case 2:
		return field->is_signed ? (uint64_t)(int16_t)cursor_u16(bytes) : cursor_u16(bytes);
	case 4:
		return field->is_signed ? (uint64_t)(int32_t)cursor_u32(bytes) : cursor_u32(bytes);
	default:
		return cursor_u64(bytes);
	}
}

#endif
