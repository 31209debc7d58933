#include "common/base/text.h"

#include <math.h>

size_t utf8_decode(const char *text, size_t size, uint32_t *code_point)
{
	static const uint32_t LEAST[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text;
	if (!size)
		return 0;
	uint32_t value = bytes[0];
	size_t length = value < 0x80   ? 1
			: value < 0xc0 ? 0
			: value < 0xe0 ? 2
			: value < 0xf0 ? 3
				       : 4;
	if (!length || length > size || value >= 0xf8)
		return 0;
	if (length > 1)
		value &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < LEAST[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
		return 0;
	if (code_point)
		*code_point = value;
	return length;
}

/* Direction marks would reorder the rest of a line, and U+2028 and U+2029 break it. XML forbids the
 * last two. */
static bool is_control(uint32_t code_point)
{
	return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0) ||
	       code_point == 0x61c || code_point == 0x200e || code_point == 0x200f ||
	       (code_point >= 0x2028 && code_point <= 0x202e) ||
	       (code_point >= 0x2066 && code_point <= 0x2069) || code_point == 0xfffe ||
	       code_point == 0xffff;
}

/* The length of the first character if it can be shown as it is, else 0. */
static size_t printable_length(const char *text)
{
	uint32_t code_point;
	size_t length = utf8_decode(text, strnlen(text, 4), &code_point);
	return length && !is_control(code_point) ? length : 0;
}

static void escape_byte(struct buffer *out, char byte)
{
	buffer_add_char(out, '\\');
	if (byte == '\t' || byte == '\n' || byte == '\\') {
		buffer_add_char(out, byte == '\t' ? 't' : byte == '\n' ? 'n' : byte);
	} else {
		buffer_add_char(out, 'x');
		buffer_add_hex_bytes(out, &byte, 1);
	}
}

/* `plain` has a bit for each ASCII character that stands for itself. */
static void escape(struct buffer *out, const char *text, const uint64_t plain[2])
{
	while (*text) {
		const char *run = text;
		for (uint8_t byte; (byte = *text) < 0x80 && plain[byte >> 6] >> (byte & 63) & 1;)
			text++;
		size_t length = (uint8_t)*text >= 0x80 ? printable_length(text) : 0;
		text += length;
		buffer_add(out, run, text - run);
		if (*text && !length)
			escape_byte(out, *text++);
	}
}

#define PRINTABLE_ASCII 0xffffffff00000000ULL, 0x7fffffffffffffffULL

void text_escape(struct buffer *out, const char *text, const char *separators)
{
	if (text[0] == '-' && !text[1]) {
		escape_byte(out, '-');
		return;
	}
	uint64_t plain[2] = { PRINTABLE_ASCII };
	plain[1] &= ~(1ULL << ('\\' & 63));
	for (; separators && *separators; separators++)
		plain[*separators >> 6 & 1] &= ~(1ULL << (*separators & 63));
	escape(out, text, plain);
}

void text_make_printable(struct buffer *out, const char *text)
{
	escape(out, text, (const uint64_t[]){ PRINTABLE_ASCII });
}

/* 16 or more for a character that is no digit. */
static inline unsigned digit_value(char digit)
{
	if (digit >= '0' && digit <= '9')
		return digit - '0';
	unsigned letter = (uint8_t)(digit | 0x20) - 'a';
	return letter < 6 ? letter + 10 : 16;
}

/* The byte that two hexadecimal digits stand for, or -1. */
static inline int hex_pair(const char *text)
{
	unsigned high = digit_value(text[0]);
	unsigned low = high < 16 ? digit_value(text[1]) : 16;
	return low < 16 ? (int)(high << 4 | low) : -1;
}

char *text_unescape(char *text)
{
	char *to = strchr(text, '\\');
	if (!to)
		return text;
	for (const char *from = to; *from; to++) {
		char kind = from[0] == '\\' ? from[1] : '\0';
		if (kind == 't' || kind == 'n' || kind == '\\') {
			*to = kind == 't' ? '\t' : kind == 'n' ? '\n' : kind;
			from += 2;
		} else if (kind == 'x' && hex_pair(from + 2) > 0) {
			*to = (char)hex_pair(from + 2);
			from += 4;
		} else {
			*to = *from++;
		}
	}
	*to = '\0';
	return text;
}

static inline bool parse_digits(const char *text, size_t size, unsigned base, uint64_t *value)
{
	uint64_t sum = 0;
	for (size_t i = 0; i < size; i++) {
		unsigned digit = digit_value(text[i]);
		if (digit >= base || __builtin_mul_overflow(sum, base, &sum) ||
		    __builtin_add_overflow(sum, digit, &sum))
			return false;
	}
	if (size)
		*value = sum;
	return size > 0;
}

bool text_is_hash_line(const char *line)
{
	if (*line != '#')
		return false;
	const size_t size = strcspn(line, "\t abcdefghijklmnopqrstuvwxyz");
	return line[size] != '\t' || size < 3 ||
	       !(strchr("!?#", line[size - 1]) || memchr(line, '/', size));
}

bool parse_u64(const char *text, uint64_t *value)
{
	return parse_digits(text, strlen(text), 10, value);
}

bool parse_hex(const char *text, uint64_t *value)
{
	if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
		text += 2;
	return parse_digits(text, strlen(text), 16, value);
}

/* No tool sets LC_NUMERIC, so strtod() reads a full stop. */
bool parse_double(const char *text, double *value)
{
	if (!*text || text[strspn(text, "0123456789+-.eE")])
		return false;
	char *end;
	double parsed = strtod(text, &end);
	if (*end || !isfinite(parsed))
		return false;
	*value = parsed;
	return true;
}

bool parse_seconds(const char *text, uint64_t *nanoseconds)
{
	size_t whole_size = strcspn(text, ".");
	uint64_t seconds, fraction = 0;
	if (!parse_digits(text, whole_size, 10, &seconds))
		return false;
	const char *decimals = text + whole_size + (text[whole_size] == '.');
	if (decimals[strspn(decimals, "0123456789")])
		return false;
	for (int place = 0; place < 9; place++)
		fraction = fraction * 10 + (*decimals ? *decimals++ - '0' : 0);
	return !__builtin_mul_overflow(seconds, 1000000000, &seconds) &&
	       !__builtin_add_overflow(seconds, fraction, nanoseconds);
}

bool parse_hex_bytes(const char *text, struct buffer *out)
{
	size_t size = strlen(text);
	char *to = buffer_room(out, size / 2);
	for (size_t i = 0; i < size; i += 2) {
		int byte = hex_pair(text + i);
		if (byte < 0)
			return false;
		to[i / 2] = (char)byte;
	}
	out->size += size / 2;
	return true;
}

static const char *skip_digits(const char *text)
{
	while (*text >= '0' && *text <= '9')
		text++;
	return text;
}

bool is_plain_number(const char *text)
{
	text += *text == '-' || *text == '+';
	const char *end = *text == '0' ? text + 1 : skip_digits(text);
	if (end != text && *end == '.') {
		text = end + 1;
		end = skip_digits(text);
	}
	if (end != text && (*end == 'e' || *end == 'E')) {
		text = end + 1 + (end[1] == '-' || end[1] == '+');
		end = skip_digits(text);
	}
	return end != text && !*end;
}

bool list_has_word(const char *list, char separator, const char *word)
{
	for (const char *end; *list; list = end + (*end != '\0')) {
		end = strchrnul(list, separator);
		if ((size_t)(end - list) == strlen(word) && starts_with(list, word))
			return true;
	}
	return false;
}
