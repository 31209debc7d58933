#include "tests/support/unit.h"

#include <math.h>
#include <stdio.h>

#include "common/base/text.h"
#include "common/table/columns.h"
#include "tests/support/tables.h"

static const char *last_cell(const struct table *table)
{
	return table->cells.items[table->cells.count - 1];
}

TEST(decimals_round_as_printf_does)
{
	AUTO(table) *table = table_new();
	table_add_column(table, "value", COLUMN_TEXT, NULL);
	uint64_t seed = 1;
	for (int i = 0; i < 200000; i++) {
		/* Small denominators give exact ties, and large numerators the slow path. */
		const double value = (double)draw(&seed, (uint64_t)1 << draw(&seed, 60)) /
				     (double)(1 + draw(&seed, 2000));
		const int decimals = (int)draw(&seed, 7);
		char expected[64];
		snprintf(expected, sizeof(expected), "%.*f", decimals, value);
		table_add_decimal(table, value, decimals);
		assert_string_equal(last_cell(table), expected);
	}
}

TEST(decimals_have_no_negative_zero_and_no_infinity)
{
	AUTO(table) *table = table_new();
	table_add_column(table, "value", COLUMN_TEXT, NULL);
	table_add_decimal(table, -0.004, 2);
	assert_string_equal(last_cell(table), "0.00");
	table_add_decimal(table, -0.5, 0);
	assert_string_equal(last_cell(table), "0");
	table_add_decimal(table, -0.006, 2);
	assert_string_equal(last_cell(table), "-0.01");
	table_add_decimal(table, INFINITY, 2);
	assert_null(last_cell(table));
	table_add_decimal(table, NAN, 2);
	assert_null(last_cell(table));
	table_add_number(table, UINT64_MAX);
	assert_string_equal(last_cell(table), "18446744073709551615");
}

static const char *draw_text(uint64_t *seed, struct buffer *text)
{
	static const char *const pieces[] = { "#",  "-",   " ",	  "\t",	  "\n",
					      "\r", "\\",  "x41", "\xff", "\xef\xbb\xbf",
					      "é",  "end", "\x1b" };
	text->size = 0;
	for (uint64_t count = draw(seed, 4); count; count--)
		buffer_add_text(text, pieces[draw(seed, ARRAY_SIZE(pieces))]);
	return buffer_text(text);
}

TEST(any_text_survives_writing_and_reading)
{
	AUTO_BUFFER text = { 0 };
	uint64_t seed = 2;
	for (int round = 0; round < 500; round++) {
		AUTO(table) *table = table_new();
		const size_t width = 1 + draw(&seed, 3);
		for (size_t column = 0; column < width; column++) {
			AUTO_FREE char *name = xasprintf("%s%zu", draw_text(&seed, &text), column);
			table_add_column(table, name, COLUMN_TEXT, NULL);
		}
		table_add_total(table, draw_text(&seed, &text), seed, UINT64_MAX);
		table_add_note(table, "kind", draw_text(&seed, &text));
		table_add_meta(table, draw_text(&seed, &text), "value");
		for (size_t cell = 0; cell < 20 * width; cell++)
			table_add_text(table, draw(&seed, 5) ? draw_text(&seed, &text) : NULL);

		AUTO(table) *copy = table_write_and_read(table);
		assert_true(copy && tables_are_equal(table, copy));
	}
}

TEST(plain_numbers_are_those_of_json)
{
	static const char *const numbers[] = { "0", "-0", "+7", "10", "0.50", "1e9", "-2.5E-3" };
	static const char *const others[] = { "",   "-",   "007", ".5",	 "5.",	"1e",
					      "1 ", "0x1", "nan", "--1", "1+1", "1.e3" };
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		assert_true(is_plain_number(numbers[i]));
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		assert_false(is_plain_number(others[i]));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(decimals_round_as_printf_does),
		cmocka_unit_test(decimals_have_no_negative_zero_and_no_infinity),
		cmocka_unit_test(any_text_survives_writing_and_reading),
		cmocka_unit_test(plain_numbers_are_those_of_json),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
