/* The kernel's ways of spelling some bytes: network addresses, UUIDs, bitmaps and hexadecimal. */
#ifndef PD_FORMAT_BYTE_TEXT_H
#define PD_FORMAT_BYTE_TEXT_H
#include "common/base/buffer.h"
#include "common/base/cursor.h"

void byte_text_hex(struct buffer *out, struct cursor bytes, const char *between);
/* The first `count` bits of an array of longs, as 0-2,5 or as 00000000,00000027. False if there
 * are not so many. */
bool byte_text_bitmap(struct buffer *out, struct cursor bytes, uint8_t long_size, uint64_t count,
		      bool as_list);
/* What %p makes of them when the `letters` follow it, as "I6c" may. `width` is the conversion's,
 * or 0. False if those are unknown, or the bytes are too few. */
bool byte_text_pointed(struct buffer *out, struct cursor bytes, const char *letters,
		       uint8_t long_size, uint64_t width);

#endif
