/* pd-decode --off-cpu, and the waits of perf record --off-cpu. */
#include "tests/support/decoding.h"
#include "tests/support/fake_schedule.h"
#include "tests/support/unit.h"

#define BRIEFLY (OFF_CPU | ONLY_MADE | SHOW_TIME | SHOW_COMM | SHOW_PERIOD | SHOW_STACK)
#define WAITS (BRIEFLY | SHOW_LABELS)

static void add_wait(struct fake *fake, uint32_t tid, uint64_t out, uint64_t in, uint16_t way)
{
	add_sample_at(fake, CONTEXT_SWITCHES, out - 1, tid, out, 1);
	add_switch(fake, out, tid, way);
	if (in)
		add_switch(fake, in, tid, IN);
}

TEST(a_wait_runs_from_out_to_in_with_the_stack_that_left)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		AUTO_FAKE fake = { .big_endian = big_endian };
		add_threads(&fake);
		add_wait(&fake, 7, 0x10, 116, OUT);
		add_switch(&fake, 20, 8, IN);
		add_wait(&fake, 8, 0x20, 40, PREEMPTED);
		add_wait(&fake, 8, 0x30, 0, OUT);
		add_sample_at(&fake, CLOCK, 1000, 7, 1, 1);
		const char *expected = "40 worker 8 p+0x20 @state=preempted\n"
				       "116 main 100 p+0x10 @state=sleeping\n"
				       "1000 worker 952 p+0x30 @state=sleeping\n";
		AUTO_BUFFER piped = fake_pipe(&fake);
		assert_text(decode_fake(&fake, WAITS), expected);
		assert_text(decode_bytes(&piped, WAITS | THROUGH_PIPE), expected);
	}
}

TEST(the_flag_adds_an_event_and_without_it_a_note_points_to_it)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_wait(&fake, 7, 10, 20, OUT);
	assert_text(decode_fake(&fake, OFF_CPU | SHOW_EVENT),
		    "context-switches\noffcpu-time(ns)\n");
	assert_text_has(decode_fake(&fake, SHOW_EVENT),
			"context-switches\nhint 0 the recording also tells");
}

TEST(a_recording_without_switches_is_refused_with_the_cure)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_sample_at(&fake, CLOCK, 1, 7, 1, 1);
	assert_text(decode_fake(&fake, SHOW_COMM), "main\n");
	assert_text_has(decode_fake(&fake, WAITS),
			"error: input does not say when threads left the CPU");
	assert_text_has(decode_fake(&fake, WALL), "--switch-events");
}

TEST(without_a_stack_at_the_switch_the_last_sample_stands_in)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_switch(&fake, 10, 7, OUT);
	add_switch(&fake, 20, 7, IN);
	add_sample_at(&fake, CLOCK, 25, 7, 0x25, 1);
	add_switch(&fake, 30, 7, OUT);
	add_switch(&fake, 50, 7, IN);
	add_wait(&fake, 7, 0x40, 74, OUT);
	assert_text_has(decode_fake(&fake, WAITS),
			"20 main 10 [no stack] @state=sleeping\n"
			"50 main 20 p+0x25 @state=sleeping @stand_in=last-sample\n"
			"74 main 10 p+0x40 @state=sleeping\n"
			"waits 2 waits, with 75.0% of the time waited, had no stack");
}

TEST(the_last_sample_of_another_program_does_not_stand_in)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_sample_at(&fake, CLOCK, 5, 7, 5, 1);
	fake_exec(&fake, 6, 7, "other");
	fake_map(&fake, .time = 7, .pid = 7, .start = 0x1000, .path = "/bin/other");
	add_switch(&fake, 10, 7, OUT);
	add_switch(&fake, 20, 7, IN);
	assert_text(decode_fake(&fake, BRIEFLY | NO_NOTES), "20 other 10 [no stack]\n");
}

TEST(sched_switch_gives_the_state_and_sched_waking_the_waker)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		AUTO_FAKE fake = { .big_endian = big_endian };
		add_threads(&fake);
		add_sched_events(&fake, STATES_SINCE_4_14);
		add_sched_switch(&fake, 0x10, 7, 2, 8);
		add_waking(&fake, 20, 8, 7, 0);
		add_waking(&fake, 22, 9, 7, 0);
		add_sched_switch(&fake, 0x20, 8, 0x100, 7);
		add_sched_switch(&fake, 0x30, 7, 1, 8);
		add_sched_switch(&fake, 0x40, 8, 0x20, 0);
		add_waking(&fake, 70, 0, 7, 0x08);
		add_sched_switch(&fake, 0x50, 0, 0, 7);
		assert_text(
			decode_fake(&fake, WAITS),
			"32 main 16 p+0x10 @state=disk @waker=worker @waker_tid=8 @runqueue=12\n"
			"48 worker 16 p+0x20 @state=preempted\n"
			"80 main 32 p+0x30 @state=sleeping @waker=[interrupt] @runqueue=10\n");
	}
}

TEST(states_are_read_from_the_kernels_own_table)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_sched_events(
		&fake,
		"{ 1, \"S\"} , { 2, \"D\" }, { 4, \"T\" }, { 64, \"x\" }, { 128, \"K\" }, { 1024, \"N\" }");
	static const uint64_t STATES[] = { 0, 128 | 2, 128 | 4, 1024 | 2, 2048 | 1, 64 };
	for (size_t i = 0; i < ARRAY_SIZE(STATES); i++) {
		add_sched_switch(&fake, 10 * i + 1, 7, STATES[i], 0);
		add_sched_switch(&fake, 10 * i + 2, 0, 0, 7);
	}
	assert_text(
		decode_fake(&fake, OFF_CPU | ONLY_MADE | SHOW_LABELS),
		"@state=preempted\n@state=disk\n@state=stopped\n@state=idle\n@state=preempted\n");
}

TEST(all_three_records_of_one_switch_make_one_wait)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_sched_events(&fake, STATES_SINCE_4_14);
	for (uint64_t time = 0x10; time < 0x200; time += 0x100) {
		add_sched_switch(&fake, time, 7, 2, 0);
		add_sample_at(&fake, CONTEXT_SWITCHES, time + 1, 7, 0, 1);
		fake_record_on(&fake, PERF_RECORD_SWITCH_CPU_WIDE, OUT, time + 2,
			       (struct fake_where){ 7, 7, 0 }, WORDS(0));
		fake_record_on(&fake, PERF_RECORD_SWITCH_CPU_WIDE, IN, time + 3,
			       (struct fake_where){ 0 }, WORDS(fake_pair(&fake, 7, 7)));
		add_sched_switch(&fake, time + 50, 0, 0, 7);
		fake_record_on(&fake, PERF_RECORD_SWITCH_CPU_WIDE, OUT, time + 51,
			       (struct fake_where){ 0 }, WORDS(fake_pair(&fake, 7, 7)));
		fake_record_on(&fake, PERF_RECORD_SWITCH_CPU_WIDE, IN, time + 52,
			       (struct fake_where){ 7, 7, 0 }, WORDS(0));
	}
	assert_text(decode_fake(&fake, WAITS),
		    "68 main 50 p+0x10 @state=disk\n324 main 50 p+0x110 @state=disk\n");
}

TEST(a_wake_up_on_the_way_out_belongs_to_the_wait_but_an_old_one_does_not)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_sched_events(&fake, STATES_SINCE_4_14);
	add_switch(&fake, 1, 7, IN);
	add_waking(&fake, 9, 8, 7, 0);
	add_wait(&fake, 7, 0x10, 26, OUT);
	add_waking(&fake, 30, 8, 7, 0);
	add_wait(&fake, 7, 0x20, 0, PREEMPTED);
	add_switch(&fake, 40, 7, IN);
	add_waking(&fake, 50, 8, 7, 0);
	add_sched_switch(&fake, 1000000, 7, 1, 0);
	add_switch(&fake, 1000000, 7, OUT);
	add_switch(&fake, 1000010, 7, IN);
	assert_text(
		decode_fake(&fake, OFF_CPU | ONLY_MADE | SHOW_LABELS),
		"@state=sleeping @waker=worker @waker_tid=8 @runqueue=10\n@state=preempted\n@state=sleeping\n");
}

TEST(sched_switch_of_one_program_gives_estimates_and_says_so)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_sched_events(&fake, STATES_SINCE_4_14);
	add_sched_switch(&fake, 0x10, 7, 1, 0);
	add_sched_switch(&fake, 0x20, 7, 1, 0);
	add_sample_at(&fake, CLOCK, 100, 7, 1, 8);
	add_sched_switch(&fake, 0x70, 7, 1, 0);
	add_waking(&fake, 120, 8, 7, 0);
	fake_exit(&fake, 200, 7, 7);
	assert_text_has(decode_fake(&fake, WAITS),
			"32 main 16 p+0x10 @state=sleeping\n"
			"100 main 60 p+0x20 @state=sleeping\n"
			"200 main 8 p+0x70 @state=sleeping @waker=worker @waker_tid=8\n"
			"waits 3 waits, with 100.0% of the time waited, have no recorded end");
}

TEST(in_a_container_the_kernels_thread_ids_are_translated)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_sched_events(&fake, STATES_SINCE_4_14);
	add_sched_switch_in(&fake, 500, 0x10, 7, 1, 508);
	add_sched_switch_in(&fake, 500, 0x20, 8, 1, 7); /* some thread of the host */
	add_sched_switch(&fake, 0x30, 0, 0, 507);
	assert_text(decode_fake(&fake, BRIEFLY), "48 main 32 p+0x10\n48 worker 16 p+0x20\n");
}

TEST(a_thread_that_has_exited_does_not_wait)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	fake_exit(&fake, 10, 7, 8);
	add_wait(&fake, 8, 20, 0, OUT);
	fake_fork(&fake, 30, 7, 7, 8);
	add_switch(&fake, 40, 8, IN);
	add_wait(&fake, 8, 0x50, 90, OUT);
	assert_text(decode_fake(&fake, BRIEFLY), "90 main 10 p+0x50\n");
}

TEST(lost_records_drop_the_waits_around_them_and_no_others)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_wait(&fake, 7, 0x10, 20, OUT);
	add_wait(&fake, 7, 0x20, 0, OUT);
	add_lost(&fake, 0, 50);
	add_switch(&fake, 60, 7, IN);
	add_wait(&fake, 7, 0x50, 90, OUT);
	add_wait(&fake, 8, 0x60, 0, OUT);
	add_lost(&fake, 0, 110);
	add_wait(&fake, 7, 0x80, 130, OUT);
	assert_text_has(
		decode_fake(&fake, BRIEFLY),
		"20 main 4 p+0x10\n90 main 10 p+0x50\n130 main 2 p+0x80\nwaits 2 waits were left out");
}

TEST(a_loss_that_is_told_after_the_waits_end_still_drops_it)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_wait(&fake, 7, 0x10, 20, OUT);
	add_wait(&fake, 7, 0x20, 60, OUT);
	add_switch_on(&fake, 1, 30, 9, IN);
	add_lost(&fake, 1, 70);
	assert_text_has(decode_fake(&fake, BRIEFLY),
			"20 main 4 p+0x10\nwaits 1 waits were left out");
}

TEST(a_loss_that_no_record_places_drops_the_waits_that_it_may_have_cut)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_wait(&fake, 7, 0x10, 0, OUT);
	add_wait(&fake, 7, 0x20, 40, OUT);
	add_wait(&fake, 8, 0x30, 0, OUT);
	add_sample_at(&fake, CLOCK, 90, 7, 1, 1);
	fake_record(&fake, PERF_RECORD_LOST_SAMPLES, 0, 0, 7, WORDS(3));
	assert_text_has(decode_fake(&fake, BRIEFLY),
			"40 main 8 p+0x20\nwaits 2 waits were left out");
}

TEST(damage_counts_as_a_loss)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_wait(&fake, 7, 0x10, 0, OUT);
	for (uint64_t time = 20; time < 30; time++)
		add_sample_at(&fake, CLOCK, time, 8, 1, 1);
	fake_put_chars(&fake.data, "garbage", 64);
	for (uint64_t time = 40; time < 60; time++)
		add_sample_at(&fake, CLOCK, time, 8, 1, 1);
	add_switch(&fake, 60, 7, IN);
	add_wait(&fake, 7, 0x50, 90, OUT);
	assert_text(decode_fake(&fake, BRIEFLY | NO_NOTES), "90 main 10 p+0x50\n");
}

TEST(a_wait_keeps_its_stack_bytes_and_its_deferred_frames)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	struct fake_event *event = &fake.events.items[CONTEXT_SWITCHES];
	event->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	event->user_registers = X86_64_MASK;
	event->stack_size = 16;
	fake_sample(&fake, .event = CONTEXT_SWITCHES, .time = 1, .pid = 7, .ip = KERNEL, IN_KERNEL,
		    .abi = PERF_SAMPLE_REGS_ABI_64, .stack = "asleep");
	add_switch(&fake, 2, 7, OUT);
	fake_sample(&fake, .event = CONTEXT_SWITCHES, .time = 3, .pid = 7, .tid = 8, .ip = KERNEL,
		    IN_KERNEL,
		    .chain = WORDS(PERF_CONTEXT_KERNEL, KERNEL, FAKE_CONTEXT_DEFERRED, 50));
	add_switch(&fake, 4, 8, OUT);
	for (uint64_t second = 1; second < 5; second++) {
		add_sample_at(&fake, CLOCK, second * 1000000000, 9, 1, 1);
		fake_round(&fake);
	}
	add_switch(&fake, 5000000002, 7, IN);
	add_switch(&fake, 5000000004, 8, IN);
	fake_record(&fake, FAKE_CALLCHAIN_DEFERRED, 0, 5000000005, 8, WORDS(50, 1, 0x1008));
	AUTO_BUFFER piped = fake_pipe(&fake);
	assert_text(decode_bytes(&piped, OFF_CPU | ONLY_MADE | SHOW_PERIOD | SHOW_STACK |
						 SHOW_USER | THROUGH_PIPE),
		    "5000000000 k:[kernel.kallsyms]+0x0 x86_64 mask=ff0fff 0..17 stack=asleep/16\n"
		    "5000000000 k:[kernel.kallsyms]+0x0 p+0x8\n");
}

static void add_raw_wait(struct fake *fake, uint64_t time, uint32_t first_id, uint32_t second_id,
			 uint64_t depth)
{
	AUTO_BUFFER raw = { 0 };
	const struct words body = WORDS(fake_pair(fake, first_id, second_id), 700, depth,
					PERF_CONTEXT_USER, 0x1001, 0x1003, 0);
	for (size_t i = 0; i < body.count; i++)
		fake_put(fake, &raw, body.items[i], 8);
	fake_sample(fake, .event = BPF_WAITS, .time = time, .ip = KERNEL, IN_KERNEL,
		    .raw = raw.bytes, .raw_size = raw.size);
}

TEST(bpfs_older_waits_have_no_time_and_outlive_their_process)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_bpf_event(&fake, PERF_SAMPLE_CALLCHAIN);
	for (uint32_t tid = 7; tid < 10; tid++)
		fake_exit(&fake, 10, 7, tid);
	for (uint32_t pid = 100; pid < 3000; pid++) {
		fake_fork(&fake, 20, 1, pid, pid);
		fake_exit(&fake, 20, pid, pid);
	}
	add_sample_at(&fake, BPF_WAITS, MADE_UP_TIME, 8, 5, 700);
	assert_text(decode_fake(&fake, (WAITS & ~OFF_CPU) | SHOW_EVENT),
		    "-1 offcpu-time(ns) worker 700 p+0x5 @state=sleeping\n");
}

TEST(bpfs_newer_waits_are_in_their_raw_bytes)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		AUTO_FAKE fake = { .big_endian = big_endian };
		add_threads(&fake);
		add_bpf_event(&fake, PERF_SAMPLE_RAW);
		add_raw_wait(&fake, 10, 7, 8, 3);
		add_raw_wait(&fake, 20, 9, 7, 3);
		add_raw_wait(&fake, 30, 7, 8, 99);
		add_raw_wait(&fake, MADE_UP_TIME, 7, 7, 3);
		assert_text_has(
			decode_fake(&fake, BRIEFLY | SHOW_IDS),
			"10 0 7/8 worker 700 p+0x1 p+0x3^\n20 0 7/9 third 700 p+0x1 p+0x3^\n"
			"-1 -1 7/7 main 700 p+0x1 p+0x3^\ndamage 0 input is damaged: a sample is malformed");
	}
}

TEST(a_wait_that_bpf_has_is_not_counted_again)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_bpf_event(&fake, PERF_SAMPLE_CALLCHAIN);
	add_wait(&fake, 7, 0x10, 116, OUT);
	add_wait(&fake, 7, 0x80, 130, PREEMPTED);
	add_sample_at(&fake, BPF_WAITS, MADE_UP_TIME, 7, 5, 100);
	assert_text(decode_fake(&fake, BRIEFLY), "130 main 2 p+0x80\n-1 main 100 p+0x5\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_wait_runs_from_out_to_in_with_the_stack_that_left),
		cmocka_unit_test(the_flag_adds_an_event_and_without_it_a_note_points_to_it),
		cmocka_unit_test(a_recording_without_switches_is_refused_with_the_cure),
		cmocka_unit_test(without_a_stack_at_the_switch_the_last_sample_stands_in),
		cmocka_unit_test(the_last_sample_of_another_program_does_not_stand_in),
		cmocka_unit_test(sched_switch_gives_the_state_and_sched_waking_the_waker),
		cmocka_unit_test(states_are_read_from_the_kernels_own_table),
		cmocka_unit_test(all_three_records_of_one_switch_make_one_wait),
		cmocka_unit_test(
			a_wake_up_on_the_way_out_belongs_to_the_wait_but_an_old_one_does_not),
		cmocka_unit_test(sched_switch_of_one_program_gives_estimates_and_says_so),
		cmocka_unit_test(in_a_container_the_kernels_thread_ids_are_translated),
		cmocka_unit_test(a_thread_that_has_exited_does_not_wait),
		cmocka_unit_test(lost_records_drop_the_waits_around_them_and_no_others),
		cmocka_unit_test(a_loss_that_is_told_after_the_waits_end_still_drops_it),
		cmocka_unit_test(a_loss_that_no_record_places_drops_the_waits_that_it_may_have_cut),
		cmocka_unit_test(damage_counts_as_a_loss),
		cmocka_unit_test(a_wait_keeps_its_stack_bytes_and_its_deferred_frames),
		cmocka_unit_test(bpfs_older_waits_have_no_time_and_outlive_their_process),
		cmocka_unit_test(bpfs_newer_waits_are_in_their_raw_bytes),
		cmocka_unit_test(a_wait_that_bpf_has_is_not_counted_again),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
