#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cmd/pd-blockdiff/stats.h"

/* cmocka's own comparison lets NAN pass. */
#define assert_near(actual, expected, most) assert_true(fabs((actual) - (expected)) <= (most))

static double critical(double level, double freedom)
{
	struct test test = { .level = level };
	return test_margin(&test, (struct difference){ .error = 1, .freedom = freedom });
}

static void critical_values_are_those_of_the_tables(void **state)
{
	(void)state;
	assert_near(critical(0.05, 1), 12.706, 0.001);
	assert_near(critical(0.05, 2), 4.303, 0.001);
	assert_near(critical(0.05, 5), 2.571, 0.001);
	assert_near(critical(0.05, 30), 2.042, 0.001);
	assert_near(critical(0.001, 10), 4.587, 0.001);
	assert_near(critical(0.05, 2.5), 3.575, 0.02);
	assert_near(critical(0.05, INFINITY), 1.96, 0.01);
}

static struct estimate estimate_of(struct cycle_stats *stats)
{
	cycle_stats_end_run(stats);
	const struct estimate estimate = estimate_cycles(stats);
	cycle_stats_release(stats);
	return estimate;
}

/* 2, 4 and 9 have a mean of 5 and a variance of 13. */
static void repeats_within_a_sample_add_no_certainty(void **state)
{
	(void)state;
	static const uint16_t cycles[] = { 2, 4, 9 };
	for (int repeats = 1; repeats <= 31; repeats += 30) {
		struct cycle_stats stats = { 0 };
		for (int i = 0; i < 3 * repeats; i++)
			cycle_stats_add(&stats, 1 + i / repeats, cycles[i / repeats], 1);
		const struct estimate estimate = estimate_of(&stats);
		assert_near(estimate.mean, 5, 1e-9);
		assert_near(estimate.variance, 13.0 / 3, 1e-9);
		assert_near(estimate.freedom, 2, 0);
	}
}

/* As independent samples these would give a variance of 1 / 65536; as 64 phases, of 1 / 64. */
static void slow_phases_widen_the_interval(void **state)
{
	(void)state;
	struct cycle_stats stats = { 0 };
	for (uint64_t sample = 0; sample < 65536; sample++)
		cycle_stats_add(&stats, sample, __builtin_parity(sample / 1024) ? 11 : 9, 1);
	const struct estimate estimate = estimate_of(&stats);
	assert_near(estimate.mean, 10, 0);
	assert_true(estimate.variance > 1.0 / 256 && estimate.variance < 1.0 / 32);
	assert_near(estimate.freedom, 64, 4);
}

static struct estimate steady_runs(const uint16_t *cycles, uint64_t runs)
{
	struct cycle_stats stats = { 0 };
	for (uint64_t run = 0; run < runs; run++) {
		for (uint64_t sample = 0; sample < 10; sample++)
			cycle_stats_add(&stats, sample, cycles[run], 1);
		cycle_stats_end_run(&stats);
	}
	return estimate_of(&stats);
}

static void runs_give_welchs_test(void **state)
{
	(void)state;
	const struct difference difference =
		difference_of(steady_runs((uint16_t[]){ 2, 4, 9 }, 3), 1,
			      steady_runs((uint16_t[]){ 10, 11, 12 }, 3), 1);
	assert_near(difference.value, 6, 1e-9);
	assert_near(difference.error, sqrt(14.0 / 3), 1e-9);
	assert_near(difference.freedom, 2.0 * 14 * 14 / (13 * 13 + 1), 1e-9);
}

static void a_lone_run_borrows_the_spread_of_the_other_side(void **state)
{
	(void)state;
	const struct difference difference = difference_of(
		steady_runs((uint16_t[]){ 7 }, 1), 1, steady_runs((uint16_t[]){ 2, 4, 9 }, 3), 1);
	assert_near(difference.value, -2, 1e-9);
	assert_near(difference.error, sqrt(13 + 13.0 / 3), 1e-9);
	assert_near(difference.freedom, 2, 0);
}

static void one_sample_gives_no_interval(void **state)
{
	(void)state;
	struct cycle_stats stats = { 0 };
	cycle_stats_add(&stats, 1, 5, 1);
	cycle_stats_add(&stats, 1, 6, 1);
	const struct estimate lone = estimate_of(&stats);
	struct test test = { .level = 0.05 };
	assert_true(isnan(test_margin(&test, difference_of(lone, 1, lone, 1))));
}

static void histograms_are_exact_then_rounded_down(void **state)
{
	(void)state;
	static const uint16_t cycles[] = { 1, 255, 1, 256, 263, 264, 1023, 65535 };
	struct cycle_stats stats = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(cycles); i++)
		cycle_stats_add(&stats, 1, cycles[i], 1);
	AUTO_BUFFER text = { 0 };
	cycle_stats_print_histogram(&stats, &text);
	cycle_stats_release(&stats);
	assert_string_equal(buffer_text(&text), "1:2,255:1,256:2,264:1,1008:1,64512:1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(critical_values_are_those_of_the_tables),
		cmocka_unit_test(repeats_within_a_sample_add_no_certainty),
		cmocka_unit_test(slow_phases_widen_the_interval),
		cmocka_unit_test(runs_give_welchs_test),
		cmocka_unit_test(a_lone_run_borrows_the_spread_of_the_other_side),
		cmocka_unit_test(one_sample_gives_no_interval),
		cmocka_unit_test(histograms_are_exact_then_rounded_down),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
