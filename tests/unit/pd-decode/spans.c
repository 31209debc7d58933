/* pd-decode --span. */
#include "tests/support/decoding.h"
#include "tests/support/fake_schedule.h"
#include "tests/support/unit.h"

#define BRIEFLY (SPANS | SHOW_TIME | SHOW_COMM | SHOW_PERIOD | SHOW_STACK)

enum {
	ENTER = 2,
	EXIT,
};

static void add_probes(struct fake *fake)
{
	add_threads(fake);
	fake_format(fake, .system = "probe", .name = "enter", .id = ENTER,
		    .fields =
			    FAKE_FIELD("int number", 8, 4, 1) FAKE_FIELD("int duration", 12, 4, 1));
	fake_format(fake, .system = "probe", .name = "exit", .id = EXIT,
		    .fields = FAKE_FIELD("int number", 8, 4, 1) FAKE_FIELD("int ret", 12, 4, 1));
	for (uint64_t id = ENTER; id <= EXIT; id++)
		fake_event(fake, .type = PERF_TYPE_TRACEPOINT, .config = id,
			   .sample_type = WITH_CHAINS | PERF_SAMPLE_RAW);
}

static void add_end_with(struct fake *fake, uint32_t event, uint64_t time, uint32_t tid, int first,
			 int second)
{
	struct buffer raw = fake_raw(fake, event, tid);
	fake_put(fake, &raw, first, 4);
	fake_put(fake, &raw, second, 4);
	add_traced(fake, event, time, tid, raw);
}

static void add_end(struct fake *fake, uint32_t event, uint64_t time, uint32_t tid)
{
	add_end_with(fake, event, time, tid, 0, 0);
}

TEST(ends_pair_within_a_thread_from_the_inside_out)
{
	AUTO_FAKE fake = { 0 };
	add_probes(&fake);
	add_end(&fake, ENTER, 1, 7);
	add_end(&fake, ENTER, 2, 7);
	add_end(&fake, ENTER, 3, 8);
	add_sample_at(&fake, CLOCK, 4, 7, 4, 50);
	add_end(&fake, EXIT, 12, 7);
	add_end(&fake, EXIT, 21, 7);
	add_end(&fake, EXIT, 33, 8);
	const char *expected = "4 cpu-clock(ns) main 50 p+0x4\n12 span-time(ns) main 10 p+0x2\n"
			       "21 span-time(ns) main 20 p+0x1\n33 span-time(ns) worker 30 p+0x3\n";
	AUTO_BUFFER piped = fake_pipe(&fake);
	assert_text(decode_fake(&fake, BRIEFLY | SHOW_EVENT), expected);
	assert_text(decode_bytes(&piped, BRIEFLY | SHOW_EVENT | THROUGH_PIPE), expected);
}

TEST(a_span_has_the_labels_of_both_ends_and_loses_none)
{
	AUTO_FAKE fake = { 0 };
	add_probes(&fake);
	add_end_with(&fake, ENTER, 10, 7, 1, 99);
	add_end_with(&fake, EXIT, 15, 7, 1, -2);
	add_end_with(&fake, ENTER, 20, 7, 1, 99);
	add_end_with(&fake, EXIT, 26, 7, 2, 0);
	assert_text(decode_fake(&fake, SPANS | SHOW_LABELS),
		    "@duration=5 @number=1 @enter_duration=99 @ret=-2\n"
		    "@duration=6 @number=1 @enter_duration=99 @exit_number=2 @ret=0\n");
}

TEST(ends_without_a_partner_are_counted)
{
	AUTO_FAKE fake = { 0 };
	add_probes(&fake);
	add_end(&fake, EXIT, 1, 7);
	add_end(&fake, ENTER, 2, 8);
	fake_exit(&fake, 3, 7, 8);
	fake_fork(&fake, 4, 7, 7, 8);
	add_end(&fake, EXIT, 5, 8);
	add_end(&fake, ENTER, 6, 7);
	add_lost(&fake, 0, 7);
	add_end(&fake, EXIT, 8, 7);
	add_end(&fake, ENTER, 9, 7);
	add_end(&fake, EXIT, 10, 7);
	add_end(&fake, ENTER, 11, 7);
	add_end(&fake, ENTER, 12, 7);
	assert_text(decode_fake(&fake, BRIEFLY | NO_NOTES), "10 main 1 p+0x9\n");
	assert_text_has(decode_fake(&fake, BRIEFLY),
			"unpaired 4 samples of probe:enter were left out");
	assert_text_has(decode_fake(&fake, BRIEFLY),
			"unpaired 3 samples of probe:exit were left out");
}

TEST(too_many_open_spans_cost_the_innermost_and_pair_none_wrongly)
{
	AUTO_FAKE fake = { 0 };
	add_probes(&fake);
	const uint64_t depth = 700;
	AUTO_FREE char *raw = xcalloc(1, 60000);
	for (uint64_t time = 1; time <= depth; time++)
		fake_sample(&fake, .event = ENTER, .time = time, .pid = 7, .raw = raw,
			    .raw_size = 60000);
	for (uint64_t time = depth + 1; time <= 2 * depth; time++)
		add_end(&fake, EXIT, time, 7);
	AUTO_BUFFER piped = fake_pipe(&fake);
	AUTO_FREE char *text = decode_bytes(&piped, SPANS | SHOW_PERIOD | THROUGH_PIPE);
	assert_non_null(strstr(text, "\n1397\n1399\nunpaired "));
	assert_non_null(strstr(text, "were open at once"));
}

TEST(an_unknown_event_is_refused_with_the_list)
{
	AUTO_FAKE fake = { 0 };
	add_threads(&fake);
	add_sample_at(&fake, CLOCK, 1, 7, 1, 1);
	assert_text(
		decode_fake(&fake, BRIEFLY),
		"error: --span: input has no event 'enter'; its events are cpu-clock, context-switches\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ends_pair_within_a_thread_from_the_inside_out),
		cmocka_unit_test(a_span_has_the_labels_of_both_ends_and_loses_none),
		cmocka_unit_test(ends_without_a_partner_are_counted),
		cmocka_unit_test(too_many_open_spans_cost_the_innermost_and_pair_none_wrongly),
		cmocka_unit_test(an_unknown_event_is_refused_with_the_list),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
