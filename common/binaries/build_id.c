#include "common/binaries/build_id.h"

#include <elf.h>

#include "common/base/buffer.h"
#include "common/base/cursor.h"

#define MOST_DIGITS 128

bool build_id_is_known(const char *id)
{
	size_t digits = strspn(id, "0123456789abcdef");
	return !id[digits] && digits >= 4 && digits <= MOST_DIGITS && digits % 2 == 0 &&
	       id[strspn(id, "0")];
}

bool build_id_equal(const char *a, const char *b)
{
	if (!build_id_is_known(a) || !build_id_is_known(b))
		return false;
	for (size_t i = 0; i < BUILD_ID_RECORDED_DIGITS; i++) {
		if ((*a ? *a++ : '0') != (*b ? *b++ : '0'))
			return false;
	}
	return !*a || !*b || strcmp(a, b) == 0;
}

size_t build_id_unpadded_digits(const char *id)
{
	/* What linkers make besides SHA-1: an 8-byte hash, and MD5 or a UUID. */
	static const size_t usual_digits[] = { 16, 32 };
	size_t digits = strlen(id);
	for (size_t i = 0; digits == BUILD_ID_RECORDED_DIGITS && i < ARRAY_SIZE(usual_digits);
	     i++) {
		if (usual_digits[i] + strspn(id + usual_digits[i], "0") == digits)
			return usual_digits[i];
	}
	return digits;
}

char *build_id_from_bytes(const void *bytes, size_t size)
{
	struct buffer text = { 0 };
	buffer_add_hex_bytes(&text, bytes, size);
	return buffer_text(&text);
}

char *build_id_from_notes(const void *notes, size_t size, size_t alignment, bool big_endian)
{
	struct cursor in = cursor_over(notes, size);
	in.big_endian = big_endian;
	size_t mask = alignment == 8 ? 7 : 3;
	while (in.left) {
		uint32_t name_size = cursor_u32(&in);
		uint32_t id_size = cursor_u32(&in);
		uint32_t type = cursor_u32(&in);
		const uint8_t *name = cursor_take(&in, name_size);
		cursor_take(&in, (in.left - size) & mask);
		const uint8_t *id = cursor_take(&in, id_size);
		if (in.overran)
			break;
		if (type == NT_GNU_BUILD_ID && name_size == 4 && memcmp(name, "GNU", 4) == 0)
			return build_id_from_bytes(id, id_size);
		cursor_take(&in, (in.left - size) & mask);
	}
	return xstrdup("");
}
