/* The labels that pd-decode makes of a tracepoint's fields. */
#include "tests/support/decoding.h"
#include "tests/support/fake_tracing.h"
#include "tests/support/unit.h"

TEST(formats_name_their_events_in_every_container)
{
	for (int variant = 0; variant < 4; variant++) {
		AUTO_FAKE fake = { .big_endian = variant & 1 };
		fake_format(&fake, .system = "one", .name = "first", .id = 5);
		fake_format(&fake, .system = "two", .name = "second", .id = 6);
		for (uint32_t event = 0; event < 2; event++)
			fake_event(&fake, .type = PERF_TYPE_TRACEPOINT, .config = 5 + event,
				   .sample_type = FAKE_USUAL | PERF_SAMPLE_ID | PERF_SAMPLE_RAW);
		for (uint32_t event = 0; event < 2; event++) {
			AUTO_BUFFER raw = fake_raw(&fake, 5 + event, 1);
			fake_sample(&fake, .event = event, .pid = 1, .time = 1 + event,
				    .raw = raw.bytes, .raw_size = raw.size);
		}
		AUTO_BUFFER bytes = variant & 2 ? fake_pipe(&fake) : fake_file(&fake);
		assert_text(decode_bytes(&bytes, SHOW_EVENT), "one:first\ntwo:second\n");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(formats_name_their_events_in_every_container),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
