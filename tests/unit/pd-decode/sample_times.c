/* A recording's first and last sample time, in every container. */
#include <sys/stat.h>
#include <zstd.h>

#include "cmd/pd-decode/decoder.h"
#include "cmd/pd-decode/file/sample_times.h"
#include "tests/support/fake_recording.h"
#include "tests/support/scratch.h"

#define SAMPLES 5

static void add_events(struct fake *fake)
{
	fake_event(fake, .name = "timed", .sample_type = FAKE_USUAL | PERF_SAMPLE_IDENTIFIER);
	fake_event(fake, .name = "untimed", .config = 1,
		   .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_IDENTIFIER);
}

static void add_early_records(struct fake *fake)
{
	fake_exec(fake, 10, 7, "prog");
	fake_sample(fake, .time = 30, .pid = 7);
	fake_sample(fake, .time = 20, .pid = 7);
}

static void add_late_records(struct fake *fake)
{
	fake_sample(fake, .time = 40, .pid = 7);
	fake_sample(fake, .event = 1, .ip = 5);
	fake_exit(fake, 50, 7, 7);
	fake_sample(fake, .time = 0xffffffff00000000, .pid = 7);
}

static void assert_times_then_samples(const char *path)
{
	struct error err = { 0 };
	AUTO(recording) *recording = recording_open(path, (struct wait_hook){ 0 }, false, &err);
	assert_non_null(recording);
	struct time_range times;
	assert_true(recording_find_sample_times(recording, &times, &err));
	assert_int_equal(times.first, 20);
	assert_int_equal(times.last, 40);

	AUTO(dictionary) *dict = dictionary_new();
	struct decoder *decoder = decoder_new(recording, dict, (struct decoder_options){ 0 });
	size_t count = 0;
	while (decoder_next(decoder, &err))
		count++;
	decoder_free(decoder);
	assert_string_equal(err.message, "");
	assert_int_equal(count, SAMPLES);
	assert_int_equal(recording->events.list.count, 2);
	assert_int_equal(recording->damage.faults, 0);
}

static void assert_found_however_it_comes(const struct buffer *bytes)
{
	write_file("plain", bytes->bytes, bytes->size);
	assert_times_then_samples("plain");

	char packed[4096];
	write_file("packed", packed,
		   ZSTD_compress(packed, sizeof(packed), bytes->bytes, bytes->size, 1));
	assert_times_then_samples("packed");

	int ends[2];
	assert_int_equal(pipe(ends), 0);
	assert_int_equal(write(ends[1], bytes->bytes, bytes->size), bytes->size);
	close(ends[1]);
	AUTO_FREE char *path = xasprintf("/dev/fd/%d", ends[0]);
	assert_times_then_samples(path);
	close(ends[0]);
}

TEST(files_and_pipes_compressed_or_not)
{
	for (int kind = 0; kind < 4; kind++) {
		AUTO_FAKE fake = { .big_endian = kind & 1 };
		add_events(&fake);
		add_early_records(&fake);
		add_late_records(&fake);
		if (kind & 2)
			fake_compress(&fake, FAKE_COMPRESSED, 50);
		AUTO_BUFFER file = fake_file(&fake);
		AUTO_BUFFER piped = fake_pipe(&fake);
		assert_found_however_it_comes(&file);
		assert_found_however_it_comes(&piped);
	}
}

TEST(every_file_of_a_directory_counts)
{
	AUTO_FAKE fake = { 0 };
	add_events(&fake);
	fake_put(&fake, &fake.features[FAKE_DIRECTORY], 1, 8);
	AUTO_BUFFER header = fake_file(&fake);
	assert_int_equal(mkdir("folder", 0700), 0);
	write_file("folder/data", header.bytes, header.size);
	add_late_records(&fake);
	write_file("folder/data.0", fake.data.bytes, fake.data.size);
	fake.data.size = 0;
	add_early_records(&fake);
	write_file("folder/data.1", fake.data.bytes, fake.data.size);
	assert_times_then_samples("folder");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_SCRATCH(files_and_pipes_compressed_or_not, scratch_enter),
		IN_SCRATCH(every_file_of_a_directory_counts, scratch_enter),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
