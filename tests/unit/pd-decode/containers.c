/* One recording reads the same in every container. */
#include <lzma.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "cmd/pd-decode/file/record.h"
#include "tests/support/decoding.h"

#define SHOWN (SHOW_TIME | SHOW_EVENT | SHOW_IDS | SHOW_COMM | SHOW_PERIOD | SHOW_STACK)

static const char expected[] = "20 main-event 1 7/8 worker 5 prog+0x2010 prog+0x2020^\n"
			       "30 main-event 0 7/7 prog 6 prog+0x2030\n"
			       "40 other-event 1 7/8 worker 7 prog+0x2040\n";

static void add_events(struct fake *fake)
{
	const uint64_t type = FAKE_USUAL | PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN;
	fake_event(fake, .name = "main-event", .sample_type = type);
	fake_event(fake, .name = "other-event", .config = 1, .sample_type = type);
	fake_put_text(fake, &fake->features[FAKE_HOSTNAME], "host");
}

static void add_first_processor(struct fake *fake)
{
	fake_exec(fake, 10, 7, "prog");
	fake_map(fake, .time = 11, .pid = 7, .start = 0x1000, .offset = 0x2000,
		 .path = "/bin/prog");
	fake_fork(fake, 12, 7, 7, 8);
	fake_sample(fake, .time = 30, .pid = 7, .ip = 0x1030, .period = 6);
}

static void add_second_processor(struct fake *fake)
{
	fake_comm(fake, 13, 7, 8, "worker");
	fake_sample(fake, .time = 20, .cpu = 1, .pid = 7, .tid = 8, .ip = 0x1010, .period = 5,
		    .chain = WORDS(PERF_CONTEXT_USER, 0x1010, 0x1020));
	fake_sample(fake, .event = 1, .time = 40, .cpu = 1, .pid = 7, .tid = 8, .ip = 0x1040,
		    .period = 7);
}

static void build(struct fake *fake)
{
	add_events(fake);
	add_second_processor(fake);
	add_first_processor(fake);
}

static void assert_read_everywhere(struct fake *fake)
{
	AUTO_BUFFER file = fake_file(fake);
	AUTO_BUFFER piped = fake_pipe(fake);
	assert_text(decode_bytes(&file, SHOWN), expected);
	assert_text(decode_bytes(&file, SHOWN | THROUGH_PIPE), expected);
	assert_text(decode_bytes(&piped, SHOWN), expected);
	assert_text(decode_bytes(&piped, SHOWN | THROUGH_PIPE), expected);
}

static void file_and_pipe_mode_in_both_byte_orders(void **state)
{
	(void)state;
	for (int kind = 0; kind < 3; kind++) {
		AUTO_FAKE fake = { .big_endian = kind > 0, .narrow_bitmap = kind == 2 };
		build(&fake);
		assert_read_everywhere(&fake);
	}
}

static void attributes_of_any_size(void **state)
{
	(void)state;
	const uint32_t sizes[] = { 64, 72, 80, 96, 112, 136, 144, 1024 };
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		AUTO_FAKE fake = { .attr_size = sizes[i] };
		build(&fake);
		assert_read_everywhere(&fake);
	}
}

static void the_first_version_has_another_magic(void **state)
{
	(void)state;
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		AUTO_FAKE fake = { .big_endian = big_endian };
		build(&fake);
		AUTO_BUFFER file = fake_file(&fake);
		memcpy(file.bytes, "PERFFILE", 8);
		assert_text(decode_bytes(&file, SHOWN), expected);
	}
}

static void compressed_records_of_both_types(void **state)
{
	(void)state;
	for (int kind = 0; kind < 4; kind++) {
		AUTO_FAKE fake = { .big_endian = kind & 1 };
		build(&fake);
		fake_compress(&fake, kind & 2 ? FAKE_COMPRESSED2 : FAKE_COMPRESSED, 4096);
		assert_read_everywhere(&fake);
	}
}

static void a_record_may_straddle_compressed_ones(void **state)
{
	(void)state;
	const size_t pieces[] = { 3, 37, 1000, 300000 };
	for (size_t i = 0; i < 2 * ARRAY_SIZE(pieces); i++) {
		AUTO_FAKE fake = { 0 };
		AUTO_BUFFER times = { 0 };
		fake_event(&fake, .sample_type = FAKE_USUAL);
		for (int time = 1; time <= (pieces[i / 2] < 1000 ? 20 : 10000); time++) {
			fake_sample(&fake, .time = time);
			buffer_printf(&times, "%d\n", time);
		}
		fake_compress(&fake, i % 2 ? FAKE_COMPRESSED2 : FAKE_COMPRESSED, pieces[i / 2]);
		assert_text(decode_fake(&fake, SHOW_TIME), buffer_text(&times));
	}
}

static void drop_rounds(struct fake *fake)
{
	AUTO_BUFFER all = fake->data;
	fake->data = (struct buffer){ 0 };
	for (size_t at = 0; at < all.size;) {
		const struct record record = record_at((const uint8_t *)all.bytes + at, false);
		if (record.type != RECORD_FINISHED_ROUND)
			buffer_add(&fake->data, record.bytes, record.size);
		at += record.size;
	}
}

/* More pieces than the inflater works ahead by, and than the queue may hold, all waiting at once.
 */
static void inflated_records_outlast_their_pieces(void **state)
{
	(void)state;
	enum {
		SAMPLES = 6000
	};
	AUTO_FAKE fake = { 0 };
	AUTO_BUFFER times = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL);
	for (int time = 1; time <= SAMPLES; time++) {
		fake_sample(&fake, .time = SAMPLES + 1 - time);
		buffer_printf(&times, "%d\n", time);
	}
	fake_compress(&fake, FAKE_COMPRESSED, 300);
	drop_rounds(&fake);
	AUTO_BUFFER piped = fake_pipe(&fake);
	assert_text(decode_fake(&fake, SHOW_TIME), buffer_text(&times));
	assert_text(decode_bytes(&piped, SHOW_TIME | THROUGH_PIPE), buffer_text(&times));
}

static void inflating_ahead_does_not_wait_for_a_live_recorder(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL);
	for (int time = 1; time <= 6; time++)
		fake_sample(&fake, .time = time);
	fake_compress(&fake, FAKE_COMPRESSED, fake.data.size / 3);
	AUTO_BUFFER piped = fake_pipe(&fake);
	/* Only the last round has to wait for its order to be certain. */
	assert_text(decode_live(&piped, SHOW_TIME), "1\n2\n3\n4\nwait\n5\n6\n");
}

enum packer {
	GZIP,
	XZ,
	ZSTD,
	PACKER_COUNT
};

static void pack(struct buffer *to, enum packer packer, const char *bytes, size_t size)
{
	size_t room = 2 * size + 1024, made = 0;
	uint8_t *out = (uint8_t *)buffer_room(to, room);
	if (packer == GZIP) {
		z_stream stream = { .next_in = (Bytef *)bytes,
				    .avail_in = size,
				    .next_out = out,
				    .avail_out = room };
		assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY),
				 Z_OK);
		assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
		made = stream.total_out;
		deflateEnd(&stream);
	} else if (packer == XZ) {
		assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, NULL,
							 (const uint8_t *)bytes, size, out, &made,
							 room),
				 LZMA_OK);
	} else {
		made = ZSTD_compress(out, room, bytes, size, 1);
	}
	to->size += made;
}

static void compressed_whole_in_one_piece_or_several(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	build(&fake);
	for (int kind = 0; kind < 4 * PACKER_COUNT; kind++) {
		AUTO_BUFFER plain = kind & 1 ? fake_pipe(&fake) : fake_file(&fake);
		AUTO_BUFFER packed = { 0 };
		size_t first = kind & 2 ? plain.size / 2 : plain.size;
		pack(&packed, kind / 4, plain.bytes, first);
		if (first < plain.size)
			pack(&packed, kind / 4, plain.bytes + first, plain.size - first);
		assert_text(decode_bytes(&packed, SHOWN), expected);
		assert_text(decode_bytes(&packed, SHOWN | THROUGH_PIPE), expected);
		packed.size -= 3;
		assert_text_has(decode_bytes(&packed, SHOWN), "the compressed file is cut short");
	}
}

static void save(const char *folder, const char *name, const struct buffer *bytes)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, name);
	FILE *file = fopen(path, "w");
	assert_non_null(file);
	if (bytes->size)
		assert_int_equal(fwrite(bytes->bytes, bytes->size, 1, file), 1);
	assert_int_equal(fclose(file), 0);
}

static void discard(const char *folder, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s", folder, name);
	assert_int_equal(remove(path), 0);
}

static void save_thread_file(const char *folder, const char *name, void (*add)(struct fake *),
			     bool compressed)
{
	AUTO_FAKE fake = { 0 };
	add_events(&fake);
	if (add)
		add(&fake);
	if (compressed)
		fake_compress(&fake, FAKE_COMPRESSED, 50);
	save(folder, name, &fake.data);
}

static void a_directory_is_merged_by_time(void **state)
{
	(void)state;
	char folder[] = "/tmp/pd-decode-test.XXXXXX";
	assert_non_null(mkdtemp(folder));
	assert_text_has(decode_path(folder, SHOWN),
			"error: input is a directory, and has no file called data");

	AUTO_FAKE fake = { 0 };
	add_events(&fake);
	fake_comm(&fake, 0, 7, 7, "perf-exec");
	fake_put(&fake, &fake.features[FAKE_DIRECTORY], 1, 8);
	AUTO_BUFFER header = fake_file(&fake);
	save(folder, "data", &header);
	assert_text_has(decode_path(folder, SHOWN),
			"the data.N files that hold its samples are not with it");

	AUTO_FREE char *header_path = xasprintf("%s/data", folder);
	for (int compressed = 0; compressed < 2; compressed++) {
		save_thread_file(folder, "data.0", add_second_processor, compressed);
		save_thread_file(folder, "data.1", NULL, compressed);
		save_thread_file(folder, "data.2", add_first_processor, compressed);
		assert_text(decode_path(folder, SHOWN), expected);
		assert_text(decode_path(header_path, SHOWN), expected);
	}
	discard(folder, "data.1");
	assert_text_has(decode_path(folder, SHOWN),
			"input/data.1 is missing; 3 samples were salvaged");
	discard(folder, "data.0");
	discard(folder, "data.2");
	discard(folder, "data");
	assert_int_equal(remove(folder), 0);
}

static void a_hardware_trace_is_skipped_by_its_size(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL);
	fake_record(&fake, FAKE_AUXTRACE, 0, 0, 0, WORDS(40 * 20000, 0, 0, 0, 0));
	for (int i = 0; i < 20000; i++)
		fake_sample(&fake, .time = 1);
	fake_sample(&fake, .time = 2);
	AUTO_BUFFER piped = fake_pipe(&fake);
	const char *result =
		"2\nskipped 800000 bytes of hardware trace were skipped; perf inject --itrace turns them into samples\n";
	assert_text(decode_fake(&fake, SHOW_TIME), result);
	assert_text(decode_bytes(&piped, SHOW_TIME | THROUGH_PIPE), result);
}

static void unknown_records_are_skipped_and_counted(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL);
	fake_sample(&fake, .time = 1);
	for (int i = 0; i < 20; i++)
		fake_record(&fake, 40, 0, 1, 1, WORDS(9));
	fake_sample(&fake, .time = 2);
	fake_record(&fake, 5000, 0, 0, 0, WORDS(9, 9));
	assert_text(
		decode_fake(&fake, SHOW_TIME | STRICTLY),
		"1\n2\nskipped 21 records of unknown type (40, 5000) were skipped; a newer pd may read them\n");
}

static void other_files_are_refused_with_advice(void **state)
{
	(void)state;
	static const char *const cases[][2] = {
		{ "", "error: input is empty" },
		{ "hello, world\n",
		  "error: input is not a perf.data recording; make one with perf record" },
		{ "\177ELF\2\1\1", "it is an ELF file" },
		{ "#pd-samples\t1\n", "it is already decoded" },
		{ "\x89PDSMPL\n", "it is already decoded" },
		{ "PERF", "error: input is cut short inside its header" },
		{ "\x1f\x8bnot really gzip", "error: input: the compressed file is corrupt" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_BUFFER bytes = { 0 };
		buffer_add_text(&bytes, cases[i][0]);
		assert_text_has(decode_bytes(&bytes, 0), cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(file_and_pipe_mode_in_both_byte_orders),
		cmocka_unit_test(attributes_of_any_size),
		cmocka_unit_test(the_first_version_has_another_magic),
		cmocka_unit_test(compressed_records_of_both_types),
		cmocka_unit_test(a_record_may_straddle_compressed_ones),
		cmocka_unit_test(inflated_records_outlast_their_pieces),
		cmocka_unit_test(inflating_ahead_does_not_wait_for_a_live_recorder),
		cmocka_unit_test(compressed_whole_in_one_piece_or_several),
		cmocka_unit_test(a_directory_is_merged_by_time),
		cmocka_unit_test(a_hardware_trace_is_skipped_by_its_size),
		cmocka_unit_test(unknown_records_are_skipped_and_counted),
		cmocka_unit_test(other_files_are_refused_with_advice),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
