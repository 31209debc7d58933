#include "common/sample/labels.h"

#include "common/base/digits.h"
#include "common/base/text.h"

#define LONGEST_NUMBER 64

/* A word's bytes are tested side by side. A test sets the top bit of the first byte that it holds
 * for, and of none before that one. */
static inline uint64_t zeros_in(uint64_t word)
{
	return (word - EACH_BYTE(1)) & ~word & EACH_BYTE(0x80);
}

static inline uint64_t bytes_between(uint64_t word, uint8_t first, uint8_t last)
{
	const uint64_t low = word & EACH_BYTE(0x7f);
	return (low + EACH_BYTE(0x80 - first)) & ~(low + EACH_BYTE(0x7f - last)) & ~word;
}

static inline uint64_t no_decimals_in(uint64_t word)
{
	return ~bytes_between(word, '0', '9') & EACH_BYTE(0x80);
}

static inline uint64_t no_hexadecimals_in(uint64_t word)
{
	return no_decimals_in(word) & ~bytes_between(word, 'a', 'f');
}

/* The first byte that passes the test, which the last byte before `end` must. Names and values are
 * so short that this is several times as fast as a call of strlen(). */
static inline const char *scan(const char *at, const char *end, uint64_t (*test)(uint64_t))
{
	for (uint64_t word; likely(end - at >= (ptrdiff_t)sizeof(word)); at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		const uint64_t found = test(le64toh(word));
		if (found)
			return at + __builtin_ctzll(found) / 8;
	}
	while (!(test((uint8_t)*at) & 0x80))
		at++;
	return at;
}

/* The end of labels whose last byte stops any scan; otherwise their start. */
static inline const char *end_of(struct labels labels)
{
	return labels.size && !labels.bytes[labels.size - 1] ? labels.bytes + labels.size
							     : labels.bytes;
}

/* The value of the label that starts at `at`, or NULL. */
static inline const char *value_of(const char *at, const char *end)
{
	const char *value = at + 1 < end ? scan(at + 1, end, zeros_in) + 1 : end;
	return value < end ? value : NULL;
}

bool labels_next(struct labels *labels, struct label *label)
{
	const char *at = labels->bytes, *end = end_of(*labels);
	const char *value = at < end ? value_of(at, end) : NULL;
	if (!value)
		return false;
	*label = (struct label){ at + 1, value, *at == LABEL_TYPE_NUMBER };
	at = scan(value, end, zeros_in) + 1;
	*labels = (struct labels){ at, end - at };
	return true;
}

bool labels_find(struct labels labels, const char *name, struct label *label)
{
	const size_t size = strlen(name);
	const char *at = labels.bytes, *end = end_of(labels);
	for (const char *value; at < end && (value = value_of(at, end));
	     at = scan(value, end, zeros_in) + 1) {
		if ((size_t)(value - at) == size + 2 && at[1] == *name &&
		    !memcmp(at + 1, name, size)) {
			*label = (struct label){ at + 1, value, *at == LABEL_TYPE_NUMBER };
			return true;
		}
	}
	return false;
}

/* The zero byte after a number as pd spells them, or else NULL. */
static inline const char *end_of_integer(const char *text, const char *end)
{
	const bool is_hex = text[0] == '0' && text[1] == 'x';
	const char *digits = text + (is_hex ? 2 : *text == '-');
	const char *after =
		is_hex ? scan(digits, end, no_hexadecimals_in) : scan(digits, end, no_decimals_in);
	const size_t count = after - digits;
	return !*after && count && count <= 16 && (is_hex || count == 1 || *digits != '0') ? after
											   : NULL;
}

bool labels_are_sound(struct labels labels)
{
	const char *at = labels.bytes, *end = end_of(labels);
	if (at == end)
		return !labels.size;
	while (at < end) {
		const char *value = value_of(at, end);
		if (!value || !at[1] || !*value)
			return false;
		const bool is_number = *at == LABEL_TYPE_NUMBER;
		const char *after = is_number ? end_of_integer(value, end) : NULL;
		if (is_number && !after && !text_is_label_number(value))
			return false;
		at = (after ?: scan(value, end, zeros_in)) + 1;
	}
	return true;
}

bool text_is_label_number(const char *text)
{
	uint64_t whole;
	if (starts_with(text, "0x"))
		return parse_hex(text, &whole);
	if (*text == '+' || !is_plain_number(text) || strlen(text) > LONGEST_NUMBER)
		return false;
	const char *exponent = strpbrk(text, "eE");
	double finite;
	return !exponent || (strchr("+-", exponent[1]) && parse_double(text, &finite));
}

long double label_number(const char *text)
{
	uint64_t whole;
	return parse_u64(text, &whole) ? whole : strtold(text, NULL);
}
