#include "common/base/buffer.h"

#include <stdio.h>

#include "common/base/digits.h"

static const char DIGITS[] = "0123456789abcdef";

void buffer_release(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){ 0 };
}

void buffer_add_decimal(struct buffer *buffer, uint64_t value)
{
	char *start = buffer_room(buffer, DIGITS_ROOM);
	buffer->size += digits_decimal(start, value) - start;
}

void buffer_add_hex(struct buffer *buffer, uint64_t value)
{
	char *start = buffer_room(buffer, DIGITS_ROOM);
	buffer->size += digits_hex(start, value) - start;
}

void buffer_add_hex_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
	const uint8_t *from = bytes;
	char *to = buffer_room(buffer, 2 * size);
	for (size_t i = 0; i < size; i++) {
		to[2 * i] = DIGITS[from[i] >> 4];
		to[2 * i + 1] = DIGITS[from[i] & 15];
	}
	buffer->size += 2 * size;
}

void buffer_add_time(struct buffer *buffer, uint64_t nanoseconds)
{
	buffer_add_decimal(buffer, nanoseconds / 1000000000);
	/* A leading 1 keeps the zeros, and then makes way for the point. */
	const size_t point = buffer->size;
	buffer_add_decimal(buffer, 1000000000 + nanoseconds % 1000000000);
	buffer->bytes[point] = '.';
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	for (size_t room = 128;;) {
		va_list args;
		va_start(args, format);
		int size = vsnprintf(buffer_room(buffer, room), room, format, args);
		va_end(args);
		if (size < 0)
			return;
		if ((size_t)size < room) {
			buffer->size += size;
			return;
		}
		room = (size_t)size + 1;
	}
}
