/* The code that makes and reads labels a word at a time, against plain ways of doing the same. */
#include "common/sample/labels.h"

#include <inttypes.h>

#include "common/base/cursor.h"
#include "tests/support/unit.h"

static void check_digits(uint64_t value)
{
	AUTO_BUFFER text = { 0 };
	buffer_add_decimal(&text, value);
	buffer_add_char(&text, ' ');
	buffer_add_hex(&text, value);
	buffer_add_char(&text, ' ');
	buffer_add_time(&text, value);
	AUTO_FREE char *expected = xasprintf("%" PRIu64 " %" PRIx64 " %" PRIu64 ".%09" PRIu64,
					     value, value, value / 1000000000, value % 1000000000);
	assert_string_equal(buffer_text(&text), expected);
}

TEST(numbers_are_spelled_as_printf_does)
{
	for (uint64_t value = 0; value < 10000; value++)
		check_digits(value * 10001);
	for (uint64_t power = 1, ten = 1; power; power *= 2, ten *= 10) {
		check_digits(power);
		check_digits(2 * power - 1);
		check_digits(ten);
		check_digits(ten - 1);
	}
	for (uint64_t seed = 0; seed < 50000;) {
		const uint64_t value = draw(&seed, UINT64_MAX);
		check_digits(value >> draw(&seed, 64));
	}
}

static void check_labels(struct labels labels)
{
	struct labels rest = labels;
	struct label label;
	const char *found = NULL;
	bool is_sound = true;
	for (struct cursor in = cursor_over(labels.bytes, labels.size); in.left && is_sound;) {
		const bool is_number = cursor_u8(&in) == LABEL_TYPE_NUMBER;
		const char *name = cursor_text(&in), *value = cursor_text(&in);
		is_sound = name && value && *name && *value &&
			   (!is_number || text_is_label_number(value));
		if (is_sound && !labels.bytes[labels.size - 1]) {
			assert_true(labels_next(&rest, &label));
			assert_true(label.name == name && label.value == value &&
				    label.is_number == is_number);
			found = found ?: strcmp(name, "abc") ? NULL : value;
		}
	}
	assert_int_equal(labels_are_sound(labels), is_sound);
	const bool has_it = labels_find(labels, "abc", &label);
	if (is_sound) {
		assert_ptr_equal(has_it ? label.value : NULL, found);
		assert_false(labels_next(&rest, &label));
	}
}

TEST(damaged_labels_are_told_from_sound_ones)
{
	static const char *const NAMES[] = { "a", "ab", "abc", "abcd", "a_rather_long_name" };
	static const char *const VALUES[] = {
		"0",
		"7",
		"-12",
		"12345678",
		"18446744073709551615",
		"0x0",
		"0xffffffff81000abc",
		"2.5e+09",
	};
	static const char DAMAGE[] = "\0\0\1/09:`afgFx-.\x80\xb0\xff";
	for (uint64_t seed = 0; seed < 2000000;) {
		AUTO_BUFFER packed = { 0 };
		for (uint64_t count = 1 + draw(&seed, 3); count; count--) {
			const char *name = NAMES[draw(&seed, ARRAY_SIZE(NAMES))];
			const char *value = VALUES[draw(&seed, ARRAY_SIZE(VALUES))];
			labels_add(&packed, (struct label){ name, value, draw(&seed, 4) });
		}
		const size_t size = draw(&seed, 8) ? packed.size : 1 + draw(&seed, packed.size);
		/* No spare byte, so that the sanitizer sees a read past the end. */
		AUTO_FREE char *bytes = xmemdup(packed.bytes, size);
		const size_t place = draw(&seed, size);
		bytes[place] = DAMAGE[draw(&seed, sizeof(DAMAGE))];
		check_labels((struct labels){ bytes, size });
	}
	check_labels((struct labels){ 0 });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_are_spelled_as_printf_does),
		cmocka_unit_test(damaged_labels_are_told_from_sound_ones),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
