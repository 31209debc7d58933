/* Spells numbers straight into memory, for loops that write several for each sample.
 * Each function needs DIGITS_ROOM bytes, may touch them all, and returns the end of the number. */
#ifndef PD_DIGITS_H
#define PD_DIGITS_H
#include <endian.h>
#include <stdint.h>
#include <string.h>

#define DIGITS_ROOM 24
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Eight digits are made side by side in a word, the first in its lowest byte. */
static inline uint64_t eight_decimal_digits(uint32_t value)
{
	const uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	const uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x7f0000007f);
	const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	const uint64_t tens = twos * 103 >> 10 & UINT64_C(0xf000f000f000f);
	return tens | (twos - 10 * tens) << 8;
}

static inline uint64_t eight_hex_digits(uint32_t value)
{
	uint64_t word = value >> 16 | (uint64_t)(value & 0xffff) << 32;
	word = (word >> 8 | word << 16) & UINT64_C(0xff00ff00ff00ff);
	word = (word >> 4 | word << 8) & EACH_BYTE(15);
	return word + ((word + EACH_BYTE(6)) >> 4 & EACH_BYTE(1)) * ('a' - '0' - 10);
}

static inline char *put_digits(char *to, uint64_t digits, unsigned skipped)
{
	const uint64_t text = htole64((digits + EACH_BYTE('0')) >> 8 * skipped);
	memcpy(to, &text, sizeof(text));
	return to + sizeof(text) - skipped;
}

/* Without leading zeros. */
static inline char *put_first_digits(char *to, uint64_t digits)
{
	return put_digits(to, digits, __builtin_ctzll(digits | UINT64_C(1) << 56) / 8);
}

static inline char *digits_decimal(char *to, uint64_t value)
{
	const uint64_t EIGHT = 100000000;
	if (value < 10) {
		*to = (char)('0' + value);
		return to + 1;
	}
	if (value < EIGHT)
		return put_first_digits(to, eight_decimal_digits(value));
	const uint64_t high = value / EIGHT;
	if (high < EIGHT) {
		to = put_first_digits(to, eight_decimal_digits(high));
	} else {
		to = put_first_digits(to, eight_decimal_digits(high / EIGHT));
		to = put_digits(to, eight_decimal_digits(high % EIGHT), 0);
	}
	return put_digits(to, eight_decimal_digits(value % EIGHT), 0);
}

/* Lower case, without "0x". */
static inline char *digits_hex(char *to, uint64_t value)
{
	if (!(value >> 32))
		return put_first_digits(to, eight_hex_digits(value));
	to = put_first_digits(to, eight_hex_digits(value >> 32));
	return put_digits(to, eight_hex_digits(value), 0);
}

#endif
