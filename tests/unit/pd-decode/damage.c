/* A damaged recording gives the samples that can be trusted, no others, and one warning. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "tests/support/decoding.h"

#define COUNT 300
#define SAMPLE_SIZE 40
#define DATA_START (104 + 8 + 128 + 16)
#define AT_DATA_OFFSET 40
#define AT_DATA_SIZE 48
#define SHOWN (SHOW_TIME | SHOW_PERIOD | NO_NOTES)

/* Sample N has time N and period N, counting from 1. */
static struct fake numbered_samples(void)
{
	struct fake fake = { 0 };
	fake_event(&fake, .name = "named", .sample_type = FAKE_USUAL);
	for (uint64_t i = 1; i <= COUNT; i++)
		fake_sample(&fake, .time = i, .period = i, .pid = 7, .ip = 0x1000);
	return fake;
}

static struct buffer numbered_file(void)
{
	AUTO_FAKE fake = numbered_samples();
	return fake_file(&fake);
}

static char *sample_at(const struct buffer *file, size_t number)
{
	return file->bytes + DATA_START + (number - 1) * SAMPLE_SIZE;
}

static void set_word(struct buffer *file, size_t at, uint64_t value)
{
	for (size_t i = 0; i < 8; i++)
		file->bytes[at + i] = (char)(value >> 8 * i);
}

/* All but the samples from `first` to `last` are read, and the one note holds `cause`. */
static void assert_salvaged(const struct buffer *file, size_t first, size_t last, const char *cause)
{
	AUTO_BUFFER expected = { 0 };
	for (size_t i = 1; i <= COUNT; i++)
		if (i < first || i > last)
			buffer_printf(&expected, "%zu %zu\n", i, i);
	assert_text(decode_bytes(file, SHOWN), buffer_text(&expected));
	assert_text(decode_bytes(file, SHOWN | THROUGH_PIPE), buffer_text(&expected));

	AUTO_FREE char *notes = decode_bytes(file, 0);
	assert_text_has(xstrdup(notes), "damage 0 input is damaged: ");
	assert_text_has(xstrdup(notes), cause);
	assert_string_equal(strchr(notes, '\n'), "\n");
	assert_text_has(decode_bytes(file, STRICTLY), "error: input is damaged: ");
}

static void a_killed_recording(void **state)
{
	(void)state;
	AUTO_BUFFER file = numbered_file();
	set_word(&file, AT_DATA_SIZE, 0);
	file.size = sample_at(&file, 201) - file.bytes;
	assert_salvaged(&file, 201, COUNT, "the recorder was killed");
	for (size_t torn = 1; torn < SAMPLE_SIZE; torn += 6) {
		file.size = sample_at(&file, 201) - file.bytes + torn;
		assert_salvaged(&file, 201, COUNT, "a record is cut short at byte 8256");
	}
}

static void the_features_are_found_without_the_size_of_the_data(void **state)
{
	(void)state;
	const uint64_t sizes[] = { 0, UINT64_MAX, 1 << 30 };
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		AUTO_BUFFER file = numbered_file();
		set_word(&file, AT_DATA_SIZE, sizes[i]);
		assert_salvaged(&file, 0, 0, "gives the records the wrong size");
		assert_text_has(decode_bytes(&file, SHOW_EVENT), "named\n");
	}
}

static void the_records_are_found_without_their_offset(void **state)
{
	(void)state;
	AUTO_BUFFER file = numbered_file();
	set_word(&file, AT_DATA_OFFSET, UINT64_MAX);
	assert_salvaged(&file, 0, 0, "puts the records at byte 18446744073709551615");
}

static void every_cut_is_reported(void **state)
{
	(void)state;
	AUTO_FAKE fake = numbered_samples();
	fake.data.size = 3 * SAMPLE_SIZE;
	AUTO_BUFFER file = fake_file(&fake);
	while (--file.size) {
		size_t whole = file.size < DATA_START ? 0 : (file.size - DATA_START) / SAMPLE_SIZE;
		AUTO_FREE char *text = decode_bytes(&file, 0);
		AUTO_FREE char *count =
			xasprintf("; %zu samples were salvaged", whole < 3 ? whole : 3);
		assert_text_has(xstrdup(text), file.size < DATA_START ? "error: " : count);
	}
}

static void a_wrong_size_costs_one_record(void **state)
{
	(void)state;
	const uint16_t sizes[] = { 0, 7, 24, 44, 48, 0xfff8, 0xffff };
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		AUTO_BUFFER file = numbered_file();
		sample_at(&file, 100)[6] = (char)sizes[i];
		sample_at(&file, 100)[7] = (char)(sizes[i] >> 8);
		assert_salvaged(&file, 100, 100,
				"at byte 4216; 40 bytes of records could not be read");
	}
}

static void a_size_that_swallows_the_next_record_is_noticed(void **state)
{
	(void)state;
	AUTO_BUFFER file = numbered_file();
	sample_at(&file, 100)[6] = 2 * SAMPLE_SIZE;
	assert_salvaged(&file, 100, 101, "a sample is malformed at byte 4216; 80 bytes");
}

static void a_sample_whose_end_is_overwritten_is_not_trusted(void **state)
{
	(void)state;
	const char fills[] = { 0, 'X', (char)0xff };
	for (size_t i = 0; i < ARRAY_SIZE(fills); i++) {
		AUTO_BUFFER file = numbered_file();
		memset(sample_at(&file, 50) + 32, fills[i], 4096);
		assert_salvaged(&file, 50, 153, "records are overwritten at byte 2216");
	}
}

static void a_sample_that_ends_where_zeros_start_is_kept(void **state)
{
	(void)state;
	AUTO_BUFFER file = numbered_file();
	memset(sample_at(&file, 50), 0, 10 * SAMPLE_SIZE);
	assert_salvaged(&file, 50, 59, "records are overwritten at byte 2216; 400 bytes");
}

/* One byte into such a period, the bytes read as a record of type 78 and of 72 samples' size. */
static void reading_does_not_resume_inside_a_sample(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL & ~PERF_SAMPLE_IP);
	for (uint64_t i = 1; i <= COUNT; i++)
		fake_sample(&fake, .time = i, .period = 20003);
	fake.data.bytes[6] = 0;
	assert_text_has(decode_fake(&fake, 0),
			"32 bytes of records could not be read; 299 samples");
}

static void old_records_in_a_stack_copy_are_not_read_again(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	const uint64_t type = FAKE_USUAL | PERF_SAMPLE_IDENTIFIER;
	fake_event(&fake, .sample_type = type);
	fake_event(&fake, .config = 1, .stack_size = 1024,
		   .sample_type = type | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	for (uint64_t time = 1; time <= 4; time++)
		fake_sample(&fake, .time = time);
	const size_t old_size = fake.data.size;
	for (uint64_t time = 5; time <= 7; time++)
		fake_sample(&fake, .event = 1, .time = time, .abi = PERF_SAMPLE_REGS_ABI_64);
	memcpy(fake.data.bytes + old_size + 256, fake.data.bytes, old_size);

	AUTO_BUFFER piped = fake_pipe(&fake);
	piped.size -= fake.data.size - (old_size + 256 + old_size);
	assert_text(decode_bytes(&piped, SHOW_TIME | NO_NOTES), "1\n2\n3\n4\n");
	memset(fake.data.bytes + old_size, 0, 64);
	assert_text(decode_fake(&fake, SHOW_TIME | NO_NOTES), "1\n2\n3\n4\n6\n7\n");
}

static void many_faults_make_one_warning(void **state)
{
	(void)state;
	AUTO_BUFFER file = numbered_file();
	for (size_t i = 10; i <= 100; i += 10)
		sample_at(&file, i)[6] = 0;
	assert_text_has(
		decode_bytes(&file, 0),
		"; and 7 more; 400 bytes of records could not be read; 290 samples were salvaged\n");
}

static void a_pipe_that_is_cut_or_followed_by_text(void **state)
{
	(void)state;
	AUTO_FAKE fake = numbered_samples();
	AUTO_BUFFER piped = fake_pipe(&fake);
	buffer_add_text(&piped, "[ perf record: Woken up 1 times to write data ]\n");
	assert_salvaged(&piped, 0, 0, "something other than records starts at byte");
	piped.size -= 60;
	assert_salvaged(&piped, COUNT, COUNT, "a record is cut short");
	piped.size = 16;
	assert_text_has(decode_bytes(&piped, 0), "error: input ends before it describes any event");
}

static void a_count_is_checked_against_its_record(void **state)
{
	(void)state;
	const uint64_t counts[] = { 3, UINT64_MAX, UINT64_MAX / 8 + 2, 1ULL << 32 };
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		AUTO_FAKE fake = { 0 };
		fake_event(&fake, .sample_type = FAKE_USUAL | PERF_SAMPLE_CALLCHAIN);
		fake_sample(&fake, .time = 1, .chain = WORDS(1, 2));
		fake_sample(&fake, .time = 2, .chain = WORDS(1, 2));
		set_word(&fake.data, SAMPLE_SIZE, counts[i]);
		assert_text(decode_fake(&fake, SHOW_TIME),
			    "2\ndamage 0 input is damaged: a sample is malformed at byte 256; "
			    "64 bytes of records could not be read; 1 samples were salvaged\n");
	}
}

static void a_sample_of_no_event_is_not_given_to_another(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	for (uint64_t config = 0; config < 3; config++)
		fake_event(&fake, .config = config,
			   .sample_type = FAKE_USUAL | PERF_SAMPLE_IDENTIFIER);
	fake_sample(&fake, .event = 2, .time = 1);
	fake_sample(&fake, .event = 1, .time = 2);
	fake.events.count = 2;
	assert_text_has(decode_fake(&fake, SHOW_EVENT),
			"instructions\ndamage 0 input is damaged: a sample belongs to no event");
}

static void malformed_features_cost_no_samples(void **state)
{
	(void)state;
	AUTO_FAKE fake = numbered_samples();
	fake_put(&fake, &fake.features[FAKE_PMUS], UINT32_MAX, 4);
	fake_build_id(&fake, &fake.features[FAKE_BUILD_IDS], "/p", 1);
	fake.features[FAKE_BUILD_IDS].size -= 4;
	AUTO_BUFFER file = fake_file(&fake);
	assert_salvaged(&file, 0, 0, "the build-ids at byte");
}

static void compressed_records_after_a_gap_are_not_trusted(void **state)
{
	(void)state;
	AUTO_FAKE fake = numbered_samples();
	fake_compress(&fake, FAKE_COMPRESSED2, 100 * SAMPLE_SIZE);
	const uint8_t *first = (const uint8_t *)fake.data.bytes;
	size_t second = (first[6] | first[7] << 8) + 8;
	AUTO_BUFFER file = fake_file(&fake);
	file.bytes[DATA_START + second + 6] = file.bytes[DATA_START + second + 7] = 0;
	assert_salvaged(&file, 101, COUNT, "a record has an impossible size");
}

static void compressed_records_that_end_inside_a_sample(void **state)
{
	(void)state;
	AUTO_FAKE fake = numbered_samples();
	fake.data.size -= 8;
	fake_compress(&fake, FAKE_COMPRESSED, 1000);
	AUTO_BUFFER file = fake_file(&fake);
	assert_salvaged(&file, COUNT, COUNT, "the compressed records are cut short");
}

static void a_new_stream_after_a_corrupt_one_is_read_afresh(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	AUTO_FAKE later = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL);
	fake_event(&later, .sample_type = FAKE_USUAL);
	fake_sample(&fake, .time = 1);
	buffer_add(&fake.data, (const char[8]){ 0 }, 8);
	for (int time = 2; time < 9; time++)
		fake_sample(&fake, .time = time);
	fake_sample(&later, .time = 9);
	fake_compress(&fake, FAKE_COMPRESSED, 100);
	fake_compress(&later, FAKE_COMPRESSED, 20);
	buffer_add(&fake.data, later.data.bytes, later.data.size);
	assert_text(decode_fake(&fake, SHOW_TIME | NO_NOTES), "1\n9\n");
	assert_text_has(decode_fake(&fake, SHOW_TIME), "the compressed records are corrupt");
}

static void too_many_events_are_refused(void **state)
{
	(void)state;
	AUTO_FAKE fake = { .attr_size = 64 };
	for (size_t i = 0; i < 65536; i++)
		fake_event(&fake, .sample_type = FAKE_USUAL);
	AUTO_BUFFER piped = fake_pipe(&fake);
	assert_text_has(decode_fake(&fake, 0), "more than 65535 events, which is the limit");
	assert_text_has(decode_bytes(&piped, 0), "more than 65535 events, which is the limit");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_killed_recording),
		cmocka_unit_test(the_features_are_found_without_the_size_of_the_data),
		cmocka_unit_test(the_records_are_found_without_their_offset),
		cmocka_unit_test(every_cut_is_reported),
		cmocka_unit_test(a_wrong_size_costs_one_record),
		cmocka_unit_test(a_size_that_swallows_the_next_record_is_noticed),
		cmocka_unit_test(a_sample_whose_end_is_overwritten_is_not_trusted),
		cmocka_unit_test(a_sample_that_ends_where_zeros_start_is_kept),
		cmocka_unit_test(reading_does_not_resume_inside_a_sample),
		cmocka_unit_test(old_records_in_a_stack_copy_are_not_read_again),
		cmocka_unit_test(many_faults_make_one_warning),
		cmocka_unit_test(a_pipe_that_is_cut_or_followed_by_text),
		cmocka_unit_test(a_count_is_checked_against_its_record),
		cmocka_unit_test(a_sample_of_no_event_is_not_given_to_another),
		cmocka_unit_test(malformed_features_cost_no_samples),
		cmocka_unit_test(compressed_records_after_a_gap_are_not_trusted),
		cmocka_unit_test(compressed_records_that_end_inside_a_sample),
		cmocka_unit_test(a_new_stream_after_a_corrupt_one_is_read_afresh),
		cmocka_unit_test(too_many_events_are_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
