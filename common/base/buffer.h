/* Growable bytes. A zeroed buffer is empty; set `size` to 0 to reuse one. */
#ifndef PD_BUFFER_H
#define PD_BUFFER_H
#include "common/base/vec.h"

struct buffer {
	char *bytes;
	size_t size, capacity;
};

void buffer_release(struct buffer *buffer);

/* `AUTO_BUFFER text = { 0 };` is released at the end of the scope. */
#define AUTO_BUFFER __attribute__((cleanup(buffer_release))) struct buffer

/* Room for `size` more bytes, which count only once the caller adds to buffer->size. */
static inline char *buffer_room(struct buffer *buffer, size_t size)
{
	if (unlikely(size >= buffer->capacity - buffer->size))
		buffer->bytes =
			vec_regrow(buffer->bytes, &buffer->capacity, buffer->size + size + 1, 1);
	return buffer->bytes + buffer->size;
}

static inline void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
	if (size)
		memcpy(buffer_room(buffer, size), bytes, size);
	buffer->size += size;
}

static inline void buffer_add_char(struct buffer *buffer, char byte)
{
	buffer_add(buffer, &byte, 1);
}

static inline void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

/* The low `size` bytes of the value, which are at most 8. */
static inline void buffer_add_number(struct buffer *buffer, uint64_t value, size_t size,
				     bool big_endian)
{
	for (size_t i = 0; i < size; i++)
		buffer_add_char(buffer, (char)(value >> 8 * (big_endian ? size - 1 - i : i)));
}

void buffer_add_decimal(struct buffer *buffer, uint64_t value);
/* Lower case, without "0x". */
void buffer_add_hex(struct buffer *buffer, uint64_t value);
/* Two hexadecimal digits a byte. */
void buffer_add_hex_bytes(struct buffer *buffer, const void *bytes, size_t size);
/* Nanoseconds as seconds.nanoseconds. */
void buffer_add_time(struct buffer *buffer, uint64_t nanoseconds);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* The contents as a C string, borrowed until the buffer next changes. */
static inline char *buffer_text(struct buffer *buffer)
{
	*buffer_room(buffer, 1) = '\0';
	return buffer->bytes;
}

#endif
