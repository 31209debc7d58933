/* Writes and reads protocol buffers. A message is a run of fields, each with a tag that says which
 * it is, and a number or some bytes. A nested message is bytes too: it is built in a buffer of its
 * own, and read with a cursor of its own. */
#ifndef PD_PROTOBUF_H
#define PD_PROTOBUF_H
#include "common/base/buffer.h"
#include "common/base/cursor.h"

#define PROTO_VARINT_MOST 10

enum proto_wire_type {
	PROTO_VARINT = 0,
	PROTO_64_BITS = 1,
	PROTO_BYTES = 2,
	PROTO_32_BITS = 5,
};

static inline void proto_add_varint(struct buffer *out, uint64_t value)
{
	char *at = buffer_room(out, PROTO_VARINT_MOST);
	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	out->size = at - out->bytes;
}

/* Zero is every field's default, and is left out. */
static inline void proto_add_number(struct buffer *out, unsigned field, uint64_t value)
{
	if (!value)
		return;
	proto_add_varint(out, field << 3 | PROTO_VARINT);
	proto_add_varint(out, value);
}

/* Adds a message, string or packed list, and empties `part` for the next. */
static inline void proto_move_part(struct buffer *out, unsigned field, struct buffer *part)
{
	proto_add_varint(out, field << 3 | PROTO_BYTES);
	proto_add_varint(out, part->size);
	buffer_add(out, part->bytes, part->size);
	part->size = 0;
}

struct proto_field {
	uint64_t tag, number;
	struct cursor bytes;
};

static inline uint64_t proto_take_varint(struct cursor *in)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = cursor_u8(in);
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return value;
	}
	in->overran = true;
	return 0;
}

/* False at the end, and on damage, which marks the cursor. Fixed-width values are skipped. */
static inline bool proto_take_field(struct cursor *in, struct proto_field *field)
{
	if (!in->left || in->overran)
		return false;
	uint64_t key = proto_take_varint(in), type = key & 7;
	*field = (struct proto_field){ .tag = key >> 3, .bytes = cursor_over("", 0) };
	if (type == PROTO_VARINT) {
		field->number = proto_take_varint(in);
	} else if (type == PROTO_BYTES) {
		uint64_t size = proto_take_varint(in);
		field->bytes = cursor_over(cursor_take(in, size), size);
	} else {
		cursor_take(in, type == PROTO_64_BITS ? 8 : type == PROTO_32_BITS ? 4 : UINT64_MAX);
	}
	return !in->overran;
}

#endif
