/* Every field of a sample, its weight and its event. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "tests/support/decoding.h"
#include "tests/support/fake_machine.h"

static const struct fake_branch branches[] = {
	{ .from = 0x1100,
	  .to = KERNEL + 1,
	  .cycles = 0x1234,
	  .mispredicted = true,
	  .type = PERF_BR_SYSCALL },
	{ .from = 0x1200, .to = 0x9000, .cycles = 3, .type = PERF_BR_COND },
};

static void add_full_sample(struct fake *fake, uint64_t type)
{
	fake_event(fake, .period = 11, .sample_type = type,
		   .read_format =
			   PERF_FORMAT_ID | PERF_FORMAT_LOST | PERF_FORMAT_TOTAL_TIME_RUNNING,
		   .branch_filter = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_HW_INDEX |
				    FAKE_BRANCH_COUNTERS,
		   .user_registers = X86_64_MASK, .interrupt_registers = 0x7, .stack_size = 16);
	add_machine(fake);
	fake_sample(fake, .time = 5, .pid = 7, .tid = 8, .cpu = 3, .ip = 0x1010, .period = 11,
		    .address = 0xabc, .counts = WORDS(11),
		    .chain = WORDS(PERF_CONTEXT_USER, 0x1010, 0x1020), .raw = "bytes",
		    .branches = branches, .branch_count = 2, .abi = PERF_SAMPLE_REGS_ABI_64,
		    .registers = 0x100, .stack = "top", .weight = 99, .data_source = 0xd5);
}

static void every_field_at_once(void **state)
{
	(void)state;
	const uint64_t all = ((uint64_t)PERF_SAMPLE_WEIGHT_STRUCT << 1) - 1;
	for (int kind = 0; kind < 4; kind++) {
		AUTO_FAKE fake = { .big_endian = kind & 1 };
		add_full_sample(&fake,
				all & ~(kind & 2 ? PERF_SAMPLE_WEIGHT : PERF_SAMPLE_WEIGHT_STRUCT));
		assert_text(
			decode_fake(&fake, SHOW_ALL),
			"5 cycles 3 7/8 :8 11 p+0x10 p+0x20^ none file path=/bin/p "
			"p+0x100>k:[kernel.kallsyms]+0x1/4660/1/7 p+0x200>[unknown]+0x9000/3/2/1 "
			"x86_64 mask=ff0fff 100..117 stack=top/16 address=abc weight=99 source=d5 raw=bytes/12\n"
			"skipped 16 bytes of hardware trace were skipped; perf inject --itrace turns them into samples\n");
	}
}

static void no_field_shifts_those_after_it(void **state)
{
	(void)state;
	const uint64_t checked = PERF_SAMPLE_PERIOD | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_AUX;
	for (uint64_t field = 1; field <= PERF_SAMPLE_WEIGHT_STRUCT; field <<= 1) {
		AUTO_FAKE fake = { 0 };
		add_full_sample(&fake, checked | field);
		assert_text_has(decode_fake(&fake, SHOW_DATA | STRICTLY), "source=d5");
		assert_text_has(decode_fake(&fake, SHOW_PERIOD | STRICTLY), "11\nskipped 16 ");
	}
}

static void fields_from_the_future_are_ignored(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL | 1ULL << 40);
	fake_sample(&fake, .time = 4, .period = 9, .spare_words = 3);
	assert_text(decode_fake(&fake, SHOW_TIME | SHOW_PERIOD), "4 9\n");
}

static void a_branch_stack_may_differ_from_its_attribute(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	const uint64_t type =
		FAKE_USUAL | PERF_SAMPLE_ID | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT;
	fake_event(&fake, .sample_type = type, .branch_filter = PERF_SAMPLE_BRANCH_HW_INDEX);
	fake_event(&fake, .config = 1, .sample_type = type, .branch_filter = FAKE_BRANCH_COUNTERS);
	fake_sample(&fake, .time = 1, .weight = 1, .branches = branches, .branch_count = 2,
		    .branch_counters = true);
	fake_sample(&fake, .time = 2, .weight = 2, .without_branch_index = true);
	fake_sample(&fake, .time = 3, .weight = 3);
	assert_text(decode_fake(&fake, SHOW_DATA), "weight=1\nweight=2\nweight=3\n");
}

static void a_missing_period_comes_from_the_attribute(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	const uint64_t type = PERF_SAMPLE_IP | PERF_SAMPLE_IDENTIFIER;
	fake_event(&fake, .sample_type = type, .period = 5000);
	fake_event(&fake, .type = PERF_TYPE_SOFTWARE, .sample_type = type, .period = 4000,
		   .frequency = true);
	fake_event(&fake, .config = 1, .sample_type = type, .period = 4000, .frequency = true);
	for (uint32_t event = 0; event < 3; event++)
		fake_sample(&fake, .event = event);
	assert_text(
		decode_fake(&fake, SHOW_TIME | SHOW_EVENT | SHOW_IDS | SHOW_PERIOD),
		"-1 cycles -1 -1/-1 5000\n-1 cpu-clock(ns) -1 -1/-1 250000\n-1 instructions -1 -1/-1 1\n");
}

static void a_group_read_is_a_sample_of_each_member_that_rose(void **state)
{
	(void)state;
	const uint64_t extras[] = { 0, PERF_FORMAT_TOTAL_TIME_ENABLED |
					       PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_LOST };
	for (size_t i = 0; i < 2 * ARRAY_SIZE(extras); i++) {
		AUTO_FAKE fake = { .big_endian = i % 2 };
		for (uint64_t config = 0; config < 2; config++)
			fake_event(&fake, .config = config,
				   .sample_type = FAKE_USUAL | PERF_SAMPLE_ID | PERF_SAMPLE_READ,
				   .read_format =
					   PERF_FORMAT_GROUP | PERF_FORMAT_ID | extras[i / 2]);
		fake_sample(&fake, .time = 1, .period = 77, .counts = WORDS(100, 40));
		fake_sample(&fake, .time = 3, .period = 77, .counts = WORDS(350, 45));
		fake_sample(&fake, .time = 2, .period = 77, .counts = WORDS(250, 40));
		assert_text(
			decode_fake(&fake, SHOW_TIME | SHOW_EVENT | SHOW_PERIOD),
			"1 cycles 100\n1 instructions 40\n2 cycles 150\n3 cycles 100\n3 instructions 5\n");
	}
}

static void inherited_counters_count_for_each_thread(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL | PERF_SAMPLE_READ,
		   .read_format = PERF_FORMAT_ID, .inherit = true);
	fake_sample(&fake, .time = 1, .pid = 7, .tid = 7, .counts = WORDS(100));
	fake_sample(&fake, .time = 2, .pid = 7, .tid = 8, .counts = WORDS(130));
	fake_sample(&fake, .time = 3, .pid = 7, .tid = 7, .counts = WORDS(210));
	assert_text(decode_fake(&fake, SHOW_PERIOD), "100\n130\n110\n");
}

static void sample_each_event(struct fake *fake)
{
	for (uint32_t event = 0; event < fake->events.count; event++)
		fake_sample(fake, .event = event, .time = 1 + event);
}

static void events_are_named_from_their_attributes(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	const uint64_t type = FAKE_USUAL | PERF_SAMPLE_ID;
	fake_event(&fake, .sample_type = type, .exclude_kernel = true, .exclude_hypervisor = true,
		   .precise = 2);
	fake_event(&fake, .sample_type = type, .type = PERF_TYPE_SOFTWARE,
		   .config = PERF_COUNT_SW_TASK_CLOCK);
	fake_event(&fake, .sample_type = type, .type = PERF_TYPE_HW_CACHE,
		   .config = PERF_COUNT_HW_CACHE_LL | PERF_COUNT_HW_CACHE_RESULT_MISS << 16);
	fake_event(&fake, .sample_type = type, .type = PERF_TYPE_RAW, .config = 0xc4);
	fake_event(&fake, .sample_type = type, .type = PERF_TYPE_RAW, .config = 0xc4);
	sample_each_event(&fake);
	assert_text(decode_fake(&fake, SHOW_EVENT),
		    "cycles:upp\ntask-clock(ns)\nLLC-load-misses\nraw 0xc4\nraw 0xc4#2\n");
}

static void each_kind_of_core_has_its_own_event(void **state)
{
	(void)state;
	for (int described = 0; described < 2; described++) {
		AUTO_FAKE fake = { 0 };
		const uint64_t type = FAKE_USUAL | PERF_SAMPLE_ID;
		fake_event(&fake, .name = described ? "cpu_core/cycles/" : NULL,
			   .config = 4ULL << 32, .sample_type = type);
		fake_event(&fake, .name = described ? "cycles" : NULL, .config = 10ULL << 32,
			   .sample_type = type);
		struct buffer *pmus = &fake.features[FAKE_PMUS];
		fake_put(&fake, pmus, 2, 4);
		fake_put(&fake, pmus, 10, 4);
		fake_put_text(&fake, pmus, "cpu_atom");
		fake_put(&fake, pmus, 4, 4);
		fake_put_text(&fake, pmus, "cpu_core");
		sample_each_event(&fake);
		assert_text(decode_fake(&fake, SHOW_EVENT), "cpu_core/cycles/\ncpu_atom/cycles/\n");
	}
}

static void tracepoints_are_named_from_the_tracing_data(void **state)
{
	(void)state;
	static const char start[] =
		"\x17\x08\x44tracing0.6\0\0\x08\0\x10\0\0header_page\0\0\0\0\0\0\0\0\0"
		"header_event\0\0\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0sched\0\1\0\0";
	const char *format = "name: sched_switch\nID: 316\nformat:\n";
	AUTO_FAKE fake = { 0 };
	struct buffer *tracing = &fake.features[FAKE_TRACING];
	buffer_add(tracing, start, sizeof(start));
	fake_put(&fake, tracing, strlen(format), 8);
	buffer_add_text(tracing, format);
	for (uint64_t config = 316; config <= 317; config++)
		fake_event(&fake, .type = PERF_TYPE_TRACEPOINT, .config = config,
			   .sample_type = FAKE_USUAL | PERF_SAMPLE_ID);
	sample_each_event(&fake);
	AUTO_BUFFER piped = fake_pipe(&fake);
	assert_text(decode_fake(&fake, SHOW_EVENT), "sched:sched_switch\ntracepoint:317\n");
	assert_text(decode_bytes(&piped, SHOW_EVENT | THROUGH_PIPE),
		    "sched:sched_switch\ntracepoint:317\n");
}

static void events_that_cannot_be_told_apart_are_reported(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL);
	fake_event(&fake, .config = 1, .sample_type = FAKE_USUAL);
	sample_each_event(&fake);
	assert_text_has(decode_fake(&fake, SHOW_EVENT),
			"cycles\ncycles\nambiguous 0 the samples do not say which");
}

static void what_is_missing_is_noted_and_counted_once(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL);
	fake_record(&fake, PERF_RECORD_LOST, 0, 1, 7, WORDS(FAKE_ID, 30));
	fake_record(&fake, PERF_RECORD_LOST_SAMPLES, 0, 2, 7, WORDS(500));
	assert_text_has(decode_fake(&fake, 0), "lost 530 samples were lost");
	/* perf's closing count, which includes the 30, and samples that a filter dropped on
	 * purpose. */
	fake_record(&fake, PERF_RECORD_LOST_SAMPLES, 0, 0, 0, WORDS(34));
	fake_record(&fake, PERF_RECORD_LOST_SAMPLES, 1 << 15, 0, 0, WORDS(9000));
	assert_text_has(decode_fake(&fake, 0), "lost 534 samples were lost");
	fake_record(&fake, PERF_RECORD_THROTTLE, 0, 3, 7, WORDS(3, FAKE_ID, FAKE_ID));
	assert_text_has(decode_fake(&fake, 0), "throttled 1 ");
	fake_record(&fake, PERF_RECORD_MMAP, PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT, 0, 7,
		    WORDS(7, 0, 1, 0, '/'));
	assert_text_has(decode_fake(&fake, 0), "maps 1 ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_field_at_once),
		cmocka_unit_test(no_field_shifts_those_after_it),
		cmocka_unit_test(fields_from_the_future_are_ignored),
		cmocka_unit_test(a_branch_stack_may_differ_from_its_attribute),
		cmocka_unit_test(a_missing_period_comes_from_the_attribute),
		cmocka_unit_test(a_group_read_is_a_sample_of_each_member_that_rose),
		cmocka_unit_test(inherited_counters_count_for_each_thread),
		cmocka_unit_test(events_are_named_from_their_attributes),
		cmocka_unit_test(each_kind_of_core_has_its_own_event),
		cmocka_unit_test(tracepoints_are_named_from_the_tracing_data),
		cmocka_unit_test(events_that_cannot_be_told_apart_are_reported),
		cmocka_unit_test(what_is_missing_is_noted_and_counted_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
