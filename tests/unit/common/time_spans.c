/* How much of an interval --time selects, held against its verdict on each nanosecond. */
#include <inttypes.h>

#include "common/sample/selection.h"
#include "tests/support/unit.h"

static struct time_spans spans_of(const char *argument, struct time_range bounds)
{
	struct time_spans spans = { 0 };
	assert_true(time_spans_add(&spans, argument, &(struct error){ 0 }));
	time_spans_set_bounds(&spans, bounds);
	return spans;
}

static void add_random_span(struct buffer *text, uint64_t *seed)
{
	const uint64_t start = draw(seed, 60), stop = start + draw(seed, 30), form = draw(seed, 4);
	const char *plus = form ? "" : "+";
	buffer_add_text(text, text->size ? " " : "");
	if (form == 3)
		buffer_printf(text, "%" PRIu64 "%%-%" PRIu64 "%%", start, stop);
	else if (form == 2)
		buffer_printf(text, "0.%09" PRIu64 ",", stop);
	else
		buffer_printf(text, "%s0.%09" PRIu64 ",%s0.%09" PRIu64, plus, start, plus, stop);
}

TEST(overlapping_spans_count_once)
{
	uint64_t seed = 1;
	for (int round = 0; round < 5000; round++) {
		AUTO_BUFFER text = { 0 };
		for (uint64_t count = 1 + draw(&seed, 4); count--;)
			add_random_span(&text, &seed);
		struct time_spans spans =
			spans_of(buffer_text(&text), (struct time_range){ 9, 80 });
		const uint64_t start = draw(&seed, 100), end = draw(&seed, 120);
		struct time_overlap expected = { 0, NO_TIME };
		for (uint64_t time = start; time < end; time++)
			if (time_spans_hold(&spans, time))
				expected = (struct time_overlap){ expected.nanoseconds + 1, time };
		const struct time_overlap found = time_spans_overlap(&spans, start, end);
		assert_int_equal(found.nanoseconds, expected.nanoseconds);
		assert_int_equal(found.last, expected.last);
		time_spans_release(&spans);
	}
}

TEST(without_the_flag_all_is_selected)
{
	assert_int_equal(selection_overlap(NULL, 5, 9).nanoseconds, 4);
	assert_int_equal(selection_overlap(NULL, 5, 9).last, 8);
	assert_int_equal(selection_overlap(NULL, 5, 5).last, NO_TIME);
}

TEST(slices_partition_inputs_of_any_length)
{
	static const char *const THIRDS[] = { "33.3%/1", "33.3%/2", "66.6%-100%" };
	static const struct time_range BOUNDS[] = {
		{ 0, 0 },	    { 7, 7 },	 { 0, 1 },
		{ 7, 9 },	    { 5, 1005 }, { NO_TIME - 50, NO_TIME - 1 },
		{ 0, NO_TIME - 1 },
	};
	for (size_t i = 0; i < ARRAY_SIZE(BOUNDS); i++) {
		uint64_t next = BOUNDS[i].first;
		for (size_t third = 0; third < ARRAY_SIZE(THIRDS); third++) {
			struct time_spans spans = spans_of(THIRDS[third], BOUNDS[i]);
			const struct time_overlap all = time_spans_overlap(&spans, 0, NO_TIME);
			next += all.nanoseconds;
			assert_int_equal(all.last, all.nanoseconds ? next - 1 : NO_TIME);
			time_spans_release(&spans);
		}
		assert_int_equal(next - 1, BOUNDS[i].last);
	}
}

TEST(before_the_first_sample_only_an_open_start_is_selected)
{
	struct time_spans open = spans_of(",+3", NO_TIMES), later = spans_of("+0,", NO_TIMES);
	assert_true(time_spans_hold(&open, 50000000000));
	assert_false(time_spans_hold(&open, NO_TIME));
	assert_int_equal(time_spans_overlap(&later, 0, NO_TIME).nanoseconds, 0);
	time_spans_release(&open);
	time_spans_release(&later);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(overlapping_spans_count_once),
		cmocka_unit_test(without_the_flag_all_is_selected),
		cmocka_unit_test(slices_partition_inputs_of_any_length),
		cmocka_unit_test(before_the_first_sample_only_an_open_start_is_selected),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
