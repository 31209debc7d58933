/* pd-decode --wall and --latency. */
#include "tests/support/decoding.h"
#include "tests/support/fake_schedule.h"
#include "tests/support/unit.h"

#define SHOWN (SHOW_TIME | SHOW_COMM | SHOW_PERIOD | SHOW_STACK | SHOW_LABELS | NO_NOTES)

TEST(a_thread_adds_up_to_its_life_whatever_the_periods_say)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_switch(&fake, 100, 7, IN);
	fake_fork(&fake, 100, 7, 7, 8);
	fake_exit(&fake, 100, 7, 7);
	add_switch(&fake, 103, 8, IN);
	add_sample_at(&fake, CLOCK, 110, 8, 1, 999);
	add_sample_at(&fake, CONTEXT_SWITCHES, 114, 8, 2, 1);
	add_switch(&fake, 115, 8, OUT);
	add_switch(&fake, 165, 8, IN);
	add_sample_at(&fake, CLOCK, 180, 8, 3, 999);
	fake_exit(&fake, 200, 7, 8);
	add_sample_at(&fake, CLOCK, 210, 8, 4, 999);
	add_sample_at(&fake, CLOCK, 220, 0, 4, 999);
	assert_text(decode_fake(&fake, WALL | SHOWN | SHOW_EVENT),
		    "103 wall-time(ns) main 3 [no stack] @state=starting\n"
		    "110 wall-time(ns) main 7 p+0x1 @state=running\n"
		    "165 wall-time(ns) main 50 p+0x2 @state=sleeping\n"
		    "180 wall-time(ns) main 20 p+0x3 @state=running\n"
		    "200 wall-time(ns) main 20 p+0x3 @state=running\n");
}

TEST(threads_that_were_there_before_count_from_the_first_record)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	for (uint32_t tid = 20; tid < 23; tid++)
		fake_fork(&fake, 0, 7, 7, tid);
	add_switch(&fake, 100, 8, IN);
	fake_exit(&fake, 100, 7, 8);
	add_switch(&fake, 130, 20, IN);
	add_switch(&fake, 140, 21, OUT);
	add_sample_at(&fake, CLOCK, 200, 20, 1, 1);
	assert_text(decode_fake(&fake, WALL | SHOW_IDS | SHOW_PERIOD | SHOW_LABELS | NO_NOTES),
		    "-1 7/20 30 @state=unknown\n0 7/20 70 @state=running\n"
		    "0 7/21 60 @state=sleeping\n0 7/21 40 @state=running\n"
		    "-1 7/22 100 @state=unknown\n");
	assert_text(decode_fake(&fake, OFF_CPU | ONLY_MADE | SHOW_PERIOD | NO_NOTES), "60\n");
	assert_text_has(decode_fake(&fake, WALL),
			"36.4% of the running time is of threads that were never");
}

TEST(cycles_serve_where_there_is_no_clock)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	fake.events.items[CLOCK].type = PERF_TYPE_HARDWARE;
	add_switch(&fake, 100, 7, IN);
	add_switch(&fake, 100, 8, IN);
	add_sample_at(&fake, CLOCK, 140, 7, 1, 123456);
	add_sample_at(&fake, CLOCK, 140, 8, 2, 654321);
	assert_text(decode_fake(&fake, WALL | SHOW_PERIOD), "40\n40\n");
	assert_text(decode_fake(&fake, LATENCY | SHOW_PERIOD), "20\n20\n");
}

TEST(across_a_loss_only_the_periods_of_samples_count)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_switch(&fake, 100, 7, IN);
	add_sample_at(&fake, CLOCK, 110, 7, 1, 10);
	add_lost(&fake, 0, 5000);
	add_sample_at(&fake, CLOCK, 5001, 7, 2, 10);
	add_sample_at(&fake, CLOCK, 5012, 7, 3, 10);
	assert_text(decode_fake(&fake, WALL | SHOW_PERIOD | NO_NOTES), "10\n10\n11\n");
}

TEST(a_thread_that_execs_lives_on_as_the_main_one)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_switch(&fake, 100, 7, IN);
	add_switch(&fake, 100, 8, IN);
	fake_exit(&fake, 110, 7, 7);
	fake_exec(&fake, 120, 7, "other");
	fake_exit(&fake, 150, 7, 7);
	assert_text(decode_fake(&fake, WALL | SHOW_COMM | SHOW_PERIOD | NO_NOTES),
		    "main 10\nworker 20\nother 30\n");
}

TEST(with_bpf_alone_samples_keep_their_periods)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_bpf_event(&fake, PERF_SAMPLE_CALLCHAIN);
	add_sample_at(&fake, CLOCK, 100, 7, 1, 10);
	add_sample_at(&fake, CLOCK, 900, 7, 2, 10);
	fake_exit(&fake, 999, 7, 7);
	add_sample_at(&fake, BPF_WAITS, MADE_UP_TIME, 7, 3, 790);
	assert_text(decode_fake(&fake, WALL | SHOWN),
		    "100 main 10 p+0x1 @state=running\n900 main 10 p+0x2 @state=running\n"
		    "-1 main 790 p+0x3 @state=sleeping\n");
	assert_text_has(decode_fake(&fake, LATENCY), "which --latency needs");
}

TEST(latency_divides_each_period_by_the_threads_that_run)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_sample_at(&fake, CLOCK, 1000, 7, 1, 600);
	add_switch(&fake, 1001, 8, IN);
	add_sample_at(&fake, CLOCK, 1002, 8, 2, 600);
	add_switch(&fake, 1003, 9, IN);
	add_sample_at(&fake, CLOCK, 1004, 7, 3, 600);
	add_switch(&fake, 1005, 7, PREEMPTED);
	add_sample_at(&fake, CLOCK, 1006, 9, 4, 600);
	fake_exit(&fake, 1007, 7, 8);
	add_sample_at(&fake, CLOCK, 1008, 9, 5, 600);
	assert_text(
		decode_fake(&fake, LATENCY | SHOW_EVENT | SHOW_PERIOD | SHOW_STACK | SHOW_LABELS),
		"latency-time(ns) 600 p+0x1\nlatency-time(ns) 300 p+0x2\nlatency-time(ns) 200 p+0x3\n"
		"latency-time(ns) 300 p+0x4\nlatency-time(ns) 600 p+0x5\n");
}

TEST(a_thread_whose_leaving_may_be_lost_does_not_run_for_ever)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_switch(&fake, 1, 7, IN);
	add_switch(&fake, 2, 8, IN);
	add_lost(&fake, 0, 3);
	add_sample_at(&fake, CLOCK, 4, 7, 1, 600);
	add_sample_at(&fake, CLOCK, 5, 8, 1, 600);
	assert_text(decode_fake(&fake, LATENCY | SHOW_PERIOD | NO_NOTES), "600\n300\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_adds_up_to_its_life_whatever_the_periods_say),
		cmocka_unit_test(threads_that_were_there_before_count_from_the_first_record),
		cmocka_unit_test(cycles_serve_where_there_is_no_clock),
		cmocka_unit_test(across_a_loss_only_the_periods_of_samples_count),
		cmocka_unit_test(a_thread_that_execs_lives_on_as_the_main_one),
		cmocka_unit_test(with_bpf_alone_samples_keep_their_periods),
		cmocka_unit_test(latency_divides_each_period_by_the_threads_that_run),
		cmocka_unit_test(a_thread_whose_leaving_may_be_lost_does_not_run_for_ever),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
