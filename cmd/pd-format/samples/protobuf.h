/* Encodes protocol buffers. A nested message is built in a buffer of its own, then added as bytes.
 */
#ifndef PD_FORMAT_PROTOBUF_H
#define PD_FORMAT_PROTOBUF_H
#include "common/base/buffer.h"

#define PROTO_VARINT_MOST 10

enum proto_wire_type {
	PROTO_VARINT = 0,
	PROTO_BYTES = 2,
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

#endif
