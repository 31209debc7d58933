#include "tests/support/unit.h"

#include "common/base/cursor.h"
#include "common/base/pool.h"
#include "common/base/text.h"

static void check_escape(const char *value, const char *separators, const char *expected)
{
	AUTO_BUFFER text = { 0 };
	text_escape(&text, value, separators);
	assert_string_equal(buffer_text(&text), expected);
	assert_string_equal(text_unescape(text.bytes), value);
}

TEST(escapes_follow_the_specification)
{
	check_escape("a\tb\nc\\d", NULL, "a\\tb\\nc\\\\d");
	check_escape("\033[31m\r\177", NULL, "\\x1b[31m\\x0d\\x7f");
	check_escape("a;b>c|d", ";>", "a\\x3bb\\x3ec|d");
	check_escape("-", NULL, "\\x2d");
	check_escape("naïve 火 😀", NULL, "naïve 火 😀");
	/* A stray byte, an overlong form, a surrogate, a cut character and a C1 control. */
	check_escape("\xff\xc0\xaf\xed\xa0\x80\xe7\x81", NULL,
		     "\\xff\\xc0\\xaf\\xed\\xa0\\x80\\xe7\\x81");
	check_escape("\xc2\x9b", NULL, "\\xc2\\x9b");
}

TEST(a_backslash_that_starts_no_escape_stays)
{
	char text[] = "C:\\dir\\x4 \\x00 \\";
	assert_string_equal(text_unescape(text), "C:\\dir\\x4 \\x00 \\");
}

TEST(numbers_are_read_whole_or_not_at_all)
{
	uint64_t value;
	assert_true(parse_u64("18446744073709551615", &value));
	assert_int_equal(value, UINT64_MAX);
	const char *const bad[] = { "", "-1", "1 ", "1,5", "1f", "18446744073709551616" };
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_u64(bad[i], &value));
	assert_true(parse_seconds("12.000345", &value));
	assert_int_equal(value, 12000345000);
	assert_false(parse_seconds("18446744074.0", &value));
	assert_false(parse_seconds("1.2.3", &value));
	double number;
	assert_false(parse_double("nan", &number));
	assert_false(parse_double("1e999", &number));
}

TEST(a_cursor_remembers_running_out)
{
	struct cursor in = cursor_over("\1\2\3\4\5", 5);
	in.big_endian = true;
	assert_int_equal(cursor_u32(&in), 0x01020304);
	assert_false(in.overran);
	assert_null(cursor_take_array(&in, UINT64_MAX / 4 + 1, 8));
	assert_int_equal(cursor_u8(&in), 0);
	assert_true(in.overran);
}

TEST(a_pairmap_agrees_with_an_array)
{
	uint64_t model[40][40] = { { 0 } }, seed = 1;
	struct pairmap map = { 0 };
	for (int step = 0; step < 200000; step++) {
		uint64_t a = draw(&seed, 40), b = draw(&seed, 40);
		assert_int_equal(pairmap_get(&map, a, b), model[a][b]);
		if (step % 2) {
			model[a][b] = draw(&seed, 3);
			pairmap_put(&map, a, b, model[a][b]);
		} else {
			uint64_t amount = draw(&seed, 3) - 1;
			model[a][b] += amount;
			pairmap_add(&map, a, b, amount);
		}
	}
	pairmap_release(&map);
}

TEST(an_interner_numbers_keys_and_never_moves_them)
{
	struct interner set = { 0 };
	assert_int_equal(interner_find(&set, "", 0), INTERNER_ABSENT);
	assert_int_equal(interner_add(&set, "first", 5), 0);
	const void *first = set.keys.items[0].bytes;
	for (int pass = 0; pass < 2; pass++)
		for (uint32_t key = 1; key < 100000; key++)
			assert_int_equal(interner_add(&set, &key, sizeof(key)), key);
	assert_ptr_equal(set.keys.items[interner_find(&set, "first", 5)].bytes, first);
	assert_string_equal(first, "first");
	interner_release(&set);
}

static void a_pool_forgets_only_what_is_passing(void **state)
{
	(void)state;
	struct pool pool = { 0 };
	const uint32_t lasting = pool_add(&pool, "a", 1, LASTING),
		       passing = pool_add(&pool, "b", 1, PASSING);
	const uint32_t kept = pool_add(&pool, "c", 1, PASSING),
		       added_again = pool_add(&pool, "d", 1, PASSING);
	assert_int_equal(pool_add(&pool, "a", 1, PASSING), lasting);
	assert_int_equal(pool_add(&pool, "d", 1, LASTING), added_again);
	pool_keep(&pool, kept);
	pool_forget_passing(&pool);

	assert_string_equal(pool.entries.items[lasting].bytes, "a");
	assert_string_equal(pool.entries.items[passing].bytes, "");
	assert_string_equal(pool.entries.items[kept].bytes, "c");
	assert_string_equal(pool.entries.items[added_again].bytes, "d");
	assert_int_not_equal(pool_add(&pool, "e", 1, LASTING), passing);
	assert_int_equal(pool_add(&pool, "f", 1, PASSING), passing);
	assert_int_equal(pool_add(&pool, "c", 1, PASSING), kept);
	pool_release(&pool);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(escapes_follow_the_specification),
		cmocka_unit_test(a_backslash_that_starts_no_escape_stays),
		cmocka_unit_test(numbers_are_read_whole_or_not_at_all),
		cmocka_unit_test(a_cursor_remembers_running_out),
		cmocka_unit_test(a_pairmap_agrees_with_an_array),
		cmocka_unit_test(an_interner_numbers_keys_and_never_moves_them),
		cmocka_unit_test(a_pool_forgets_only_what_is_passing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
