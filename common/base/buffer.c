#include "common/base/buffer.h"

#include <stdio.h>

static const char DIGITS[] = "0123456789abcdef";

void buffer_release(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){ 0 };
}

static inline void add_digits(struct buffer *buffer, uint64_t value, unsigned base, size_t least)
{
	size_t count = 1;
	for (uint64_t rest = value; rest >= base; rest /= base)
		count++;
	count = count < least ? least : count;
	char *digits = buffer_room(buffer, count);
	buffer->size += count;
	for (; count; value /= base)
		digits[--count] = DIGITS[value % base];
}

void buffer_add_decimal(struct buffer *buffer, uint64_t value)
{
	add_digits(buffer, value, 10, 1);
}

void buffer_add_hex(struct buffer *buffer, uint64_t value)
{
	add_digits(buffer, value, 16, 1);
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
	add_digits(buffer, nanoseconds / 1000000000, 10, 1);
	buffer_add_char(buffer, '.');
	add_digits(buffer, nanoseconds % 1000000000, 10, 9);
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
