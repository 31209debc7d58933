/* Reads untrusted bytes. A read past the end yields zero and marks the cursor, so fields are read
 * in the order of the format and one check covers them all. */
#ifndef PD_CURSOR_H
#define PD_CURSOR_H
#include <endian.h>
#include <string.h>

#include "common/base/alloc.h"

struct cursor {
	const uint8_t *at;
	size_t left;
	bool big_endian;
	bool overran;
};

/* Little-endian until the caller sets big_endian. */
static inline struct cursor cursor_over(const void *bytes, size_t size)
{
	return (struct cursor){ .at = bytes, .left = size };
}

/* The next `size` bytes, or NULL if there are not so many. */
static inline const uint8_t *cursor_take(struct cursor *in, uint64_t size)
{
	if (unlikely(size > in->left)) {
		in->left = 0;
		in->overran = true;
		return NULL;
	}
	const uint8_t *bytes = in->at;
	if (size)
		in->at += size;
	in->left -= size;
	return bytes;
}

/* As cursor_take(), for a count that may be too large to multiply. */
static inline const uint8_t *cursor_take_array(struct cursor *in, uint64_t count, size_t item_size)
{
	uint64_t size;
	return cursor_take(in, __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

/* Text that ends in a zero byte, which is consumed too. NULL if the cursor ends first. */
static inline const char *cursor_text(struct cursor *in)
{
	size_t length = in->left ? strnlen((const char *)in->at, in->left) : 0;
	return (const char *)cursor_take(in, (uint64_t)length + 1);
}

/* Splits off the next `size` bytes. */
static inline struct cursor cursor_part(struct cursor *in, uint64_t size)
{
	struct cursor part = *in;
	cursor_take(in, size);
	part.left = in->overran ? 0 : size;
	part.overran = in->overran;
	return part;
}

static inline uint8_t cursor_u8(struct cursor *in)
{
	const uint8_t *byte = cursor_take(in, 1);
	return byte ? *byte : 0;
}

#define DEFINE_CURSOR_READ(bits)                                                                   \
	static inline uint##bits##_t cursor_u##bits(struct cursor *in)                             \
	{                                                                                          \
		uint##bits##_t value;                                                              \
		const uint8_t *bytes = cursor_take(in, sizeof(value));                             \
		if (unlikely(!bytes))                                                              \
			return 0;                                                                  \
		memcpy(&value, bytes, sizeof(value));                                              \
		return unlikely(in->big_endian) ? be##bits##toh(value) : le##bits##toh(value);     \
	}

/* cursor_u16(), cursor_u32() and cursor_u64(). */
DEFINE_CURSOR_READ(16)
DEFINE_CURSOR_READ(32)
DEFINE_CURSOR_READ(64)

/* 64 bits if `wide`, else 32. */
static inline uint64_t cursor_word(struct cursor *in, bool wide)
{
	return wide ? cursor_u64(in) : cursor_u32(in);
}

/* These are always inlined, so that a loop can keep its cursor in registers. */
__attribute__((always_inline)) static inline uint64_t cursor_leb128(struct cursor *in,
								    bool is_signed)
{
	uint64_t value = 0;
	for (uint64_t shift = 0;; shift += 7) {
		uint8_t byte = cursor_u8(in);
		if (shift < 64)
			value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte & 0x80)
			continue;
		if (is_signed && (byte & 0x40) && shift + 7 < 64)
			value |= UINT64_MAX << (shift + 7);
		return value;
	}
}

__attribute__((always_inline)) static inline uint64_t cursor_uleb(struct cursor *in)
{
	return cursor_leb128(in, false);
}

#endif
