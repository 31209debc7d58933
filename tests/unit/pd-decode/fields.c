/* The labels that pd-decode makes of a tracepoint's fields. */
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/pd-decode/decoder.h"
#include "tests/support/decoding.h"
#include "tests/support/fake_tracing.h"
#include "tests/support/unit.h"

#define EVENT_ID 5
#define START "name: e\nID: 5\nformat:\n"

/* A recording with one event, "sys:e". Its samples' bytes are built in `raw`. */
struct traced {
	struct fake fake;
	struct buffer raw;
	bool piped;
};

static void traced_release(struct traced *traced)
{
	fake_release(&traced->fake);
	buffer_release(&traced->raw);
}

#define AUTO_TRACED __attribute__((cleanup(traced_release))) struct traced
#define VARIANTS 4

/* The variants are the byte orders, in a file and in a pipe. */
static struct traced traced_with(int variant, struct fake_format format)
{
	struct traced traced = { .fake.big_endian = variant & 1, .piped = variant & 2 };
	format.system = "sys";
	format.name = "e";
	format.id = format.id ?: EVENT_ID;
	fake_add_format(&traced.fake, &format);
	fake_event(&traced.fake, .name = "sys:e", .type = PERF_TYPE_TRACEPOINT, .config = EVENT_ID,
		   .sample_type = FAKE_USUAL | PERF_SAMPLE_RAW);
	traced.raw = fake_raw(&traced.fake, EVENT_ID, 1);
	return traced;
}

#define traced_new(variant, ...) traced_with(variant, (struct fake_format){ __VA_ARGS__ })

static void put(struct traced *traced, size_t size, struct words values)
{
	for (size_t i = 0; i < values.count; i++)
		fake_put(&traced->fake, &traced->raw, values.items[i], size);
}

static void end_sample(struct traced *traced)
{
	fake_sample(&traced->fake, .pid = 1, .time = 1, .raw = traced->raw.bytes,
		    .raw_size = traced->raw.size);
	traced->raw.size = FAKE_COMMON_SIZE;
}

/* A line a sample, with strings in quotes. */
static char *labels_of(struct traced *traced)
{
	AUTO_BUFFER bytes = traced->piped ? fake_pipe(&traced->fake) : fake_file(&traced->fake);
	const int fd = memfd_create("recording", 0);
	assert_int_equal(write(fd, bytes.bytes, bytes.size), bytes.size);
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
	struct error err = { 0 };
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(recording) *recording = recording_open(path, (struct wait_hook){ 0 }, false, &err);
	close(fd);
	assert_non_null(recording);
	AUTO(decoder) *decoder = decoder_new(recording, dict, (struct decoder_options){ 0 });
	struct buffer out = { 0 };
	for (const struct sample *sample; (sample = decoder_next(decoder, &err));) {
		struct labels labels = sample->labels;
		assert_true(labels_are_sound(labels));
		for (struct label label; labels_next(&labels, &label);)
			buffer_printf(&out, label.is_number ? "%s=%s%s" : "%s='%s'%s", label.name,
				      label.value, labels.size ? " " : "");
		buffer_add_char(&out, '\n');
	}
	assert_string_equal(err.message, "");
	return buffer_text(&out);
}

/* Frees the text. */
static void check_has(char *text, const char *part)
{
	if (!strstr(text, part))
		assert_string_equal(text, part);
	free(text);
}

static void check_healthy(struct traced *traced, const char *labels)
{
	assert_text(labels_of(traced), labels);
	assert_text(decode_fake(&traced->fake, STRICTLY), "");
}

static void check_damaged(struct traced *traced, const char *labels, const char *cause)
{
	assert_text(labels_of(traced), labels);
	AUTO_FREE char *note = xasprintf("input is damaged: %s; ", cause);
	check_has(decode_fake(&traced->fake, 0), note);
	AUTO_FREE char *error = xasprintf("error: %s", note);
	check_has(decode_fake(&traced->fake, STRICTLY), error);
}

TEST(integers_keep_their_sign)
{
	static const char FIELDS[] = FAKE_FIELD("s8 a", 8, 1, 1) //
		FAKE_FIELD("bool b", 9, 1, 0) //
		FAKE_FIELD("short c", 10, 2, 1) //
		FAKE_FIELD("u16 d", 12, 2, 0) //
		FAKE_FIELD("pid_t e", 14, 4, 1) //
		FAKE_FIELD("enum kind f", 18, 4, 0) //
		FAKE_FIELD("long g", 22, 8, 1) //
		FAKE_FIELD("unsigned int h", 30, 8, 0);
	for (int variant = 0; variant < VARIANTS; variant++) {
		AUTO_TRACED traced = traced_new(variant, .fields = FIELDS);
		for (uint64_t less = 0; less < 2; less++) {
			for (size_t size = 1; size <= 8; size *= 2) {
				const uint64_t value = (UINT64_C(1) << (8 * size - 1)) - less;
				put(&traced, size, WORDS(value, value));
			}
			end_sample(&traced);
		}
		check_healthy(&traced, "a=-128 b=128 c=-32768 d=32768 e=-2147483648 f=2147483648 "
				       "g=-9223372036854775808 h=9223372036854775808\n"
				       "a=127 b=127 c=32767 d=32767 e=2147483647 f=2147483647 "
				       "g=9223372036854775807 h=9223372036854775807\n");
	}
}

TEST(strings_end_at_a_zero_or_with_their_field)
{
	static const char FIELDS[] = FAKE_FIELD("char full[4]", 8, 4, 0) //
		FAKE_FIELD("char part[COMM_LEN]", 12, 4, 1) //
		FAKE_FIELD("char empty[4]", 16, 4, 0) //
		FAKE_FIELD("__data_loc char[] far", 20, 4, 0) //
		FAKE_FIELD("__rel_loc char[] near", 24, 4, 0) //
		FAKE_FIELD("__data_loc char[] none", 28, 4, 0) //
		FAKE_FIELD("__data_loc char[][2] both", 32, 8, 1) //
		FAKE_FIELD("__data_loc u8[] name", 20, 4, 0) //
		FAKE_FIELD("char rest[]", 45, 0, 0);
	for (int variant = 0; variant < VARIANTS; variant++) {
		AUTO_TRACED traced =
			traced_new(variant, .fields = FIELDS, .print = "\"%s\", __get_str(name)");
		buffer_add(&traced.raw, "full12\0x\0xxx", 12);
		put(&traced, 4, WORDS(4 << 16 | 40, 2 << 16 | 16, 40, 2 << 16 | 44, 4 << 16 | 40));
		buffer_add(&traced.raw, "a\nb\0last", 8);
		end_sample(&traced);
		check_healthy(&traced, "full='full' part='12' far='a\nb' near='la' both='la,a\nb' "
				       "name='a\nb' rest='ast'\n");
	}
}

TEST(arrays_are_lists)
{
	static const char FIELDS[] = FAKE_FIELD("mystery_t counted[2]", 8, 4, 1) //
		FAKE_FIELD("unsigned long longs[N + 1]", 12, 8, 0) //
		FAKE_FIELD("__u8 bytes[sizeof(struct two)]", 20, 2, 0) //
		FAKE_FIELD("struct three odd", 20, 3, 0) //
		FAKE_FIELD("__data_loc s16[] some", 24, 4, 1) //
		FAKE_FIELD("__rel_loc u32[] one", 28, 4, 0) //
		FAKE_FIELD("__data_loc u64[] none", 32, 4, 0) //
		FAKE_FIELD("u32 rest[]", 36, 0, 0);
	for (int variant = 0; variant < VARIANTS; variant++) {
		AUTO_TRACED traced = traced_new(variant, .fields = FIELDS, .long_size = 4);
		put(&traced, 2, WORDS(-1, 2));
		put(&traced, 4, WORDS(3, 4));
		put(&traced, 1, WORDS(5, 250, 6, 0));
		put(&traced, 4, WORDS(5 << 16 | 8, 4 << 16 | 4, 0, 7, 8));
		end_sample(&traced);
		check_healthy(&traced, "counted='-1,2' longs='3,4' bytes='5,250' odd='5,250,6' "
				       "some='-1,2' one=7 rest='7,8'\n");
	}
}

TEST(addresses_are_hexadecimal)
{
	static const char FIELDS[] = FAKE_FIELD("unsigned long call", 8, 4, 0) //
		FAKE_FIELD("unsigned long call_site", 8, 4, 0) //
		FAKE_FIELD("struct page * page", 8, 4, 1);
	static const char PROBE[] = FAKE_FIELD("unsigned long __probe_ip", 8, 4, 0) //
		FAKE_FIELD("u32 x", 8, 4, 0) //
		FAKE_FIELD("u32 u", 8, 4, 0);
	AUTO_TRACED traced =
		traced_new(0, .fields = FIELDS,
			   .print = "\"%pS call=0x%lx\", (void *)REC->call_site, REC->call");
	AUTO_TRACED probe = traced_new(0, .fields = PROBE, .print = "\"(%lx) x=0x%x u=%u\"");
	put(&traced, 4, WORDS(0xc0000000));
	end_sample(&traced);
	put(&probe, 4, WORDS(255));
	end_sample(&probe);
	check_healthy(&traced, "call=3221225472 call_site=0xc0000000 page=0xc0000000\n");
	check_healthy(&probe, "__probe_ip=0xff x=0xff u=255\n");
}

TEST(a_pointer_to_a_string_of_the_kernel_is_that_string)
{
	for (int variant = 0; variant < VARIANTS; variant++) {
		AUTO_TRACED traced =
			traced_new(variant, .fields = FAKE_FIELD("const char * s", 8, 8, 0));
		fake_strings(&traced.fake, "junk\n0x1 : \"\n0xffffffff81000010 : \"Start\\tit\"\n");
		for (uint64_t offset = 0x10; offset <= 0x11; offset++) {
			put(&traced, 8, WORDS(0xffffffff81000000 + offset));
			end_sample(&traced);
		}
		check_healthy(&traced, "s='Start\tit'\ns=0xffffffff81000011\n");
	}
}

TEST(old_formats_give_signs_by_type)
{
	AUTO_TRACED traced =
		traced_new(0, .whole = START "\tfield:int a;\toffset:8;\tsize:4;\n"
					     "\tfield:unsigned int b;\toffset:8;\tsize:4;\n"
					     "\tfield:long long c;\toffset:8;\tsize:8;\n"
					     "\tfield:__s16 d;\toffset:8;\tsize:2;\n"
					     "\tfield:unsigned long e;\toffset:8;\tsize:4;\n"
					     "\nprint fmt: \"\"\n");
	put(&traced, 8, WORDS(-2));
	end_sample(&traced);
	check_healthy(&traced, "a=-2 b=4294967294 c=-2 d=-2 e=4294967294\n");
}

TEST(a_damaged_format_costs_only_its_own_fields)
{
#define MALFORMED(line)                                                                            \
	{                                                                                          \
		START FAKE_FIELD("int a", 8, 4, 1) line "\nprint fmt: \"\"\n",                     \
			"has a malformed line after 1 fields"                                      \
	}
	static const char *const CASES[][2] = {
		{ START FAKE_FIELD("int a", 8, 4, 1), "is cut short or overwritten" },
		{ "name: e\nID: 6\n", "is missing (perf writes it when it ends)" },
		MALFORMED("junk\n"),
		MALFORMED("\tfield:int b;\n"),
		MALFORMED(FAKE_FIELD("", 8, 4, 1)),
		MALFORMED(FAKE_FIELD("int b", 99999999999, 4, 1)),
		MALFORMED(FAKE_FIELD("int b", 8, 4, 2)),
		MALFORMED(FAKE_FIELD("__data_loc char[] b", 8, 3, 1)),
	};
	for (size_t i = 0; i < ARRAY_SIZE(CASES); i++) {
		AUTO_TRACED traced = traced_new(i % VARIANTS, .whole = CASES[i][0]);
		struct fake *fake = &traced.fake;
		fake_format(fake, .system = "sys", .name = "good", .id = 9,
			    .fields = FAKE_FIELD("int z", 8, 4, 1));
		fake->events.items->sample_type |= PERF_SAMPLE_ID;
		fake_event(fake, .name = "sys:good", .type = PERF_TYPE_TRACEPOINT, .config = 9,
			   .sample_type = fake->events.items->sample_type);
		put(&traced, 4, WORDS(3));
		for (uint32_t event = 0; event < 4; event++)
			fake_sample(fake, .event = event % 2, .pid = 1, .time = 1 + event,
				    .raw = traced.raw.bytes, .raw_size = traced.raw.size);
		AUTO_FREE char *cause = xasprintf(
			"the format of sys:e %s, so its samples have no fields", CASES[i][1]);
		check_damaged(&traced, "\nz=3\n\nz=3\n", cause);
	}
}

TEST(a_short_sample_keeps_the_fields_that_it_has)
{
	static const char FIELDS[] = FAKE_FIELD("__data_loc char[] text", 8, 4, 0) //
		FAKE_FIELD("u64 late", 12, 8, 0) //
		FAKE_FIELD("u32 early", 4, 4, 0);
	AUTO_TRACED traced = traced_new(0, .fields = FIELDS);
	put(&traced, 4, WORDS(9 << 16 | 12, 'x', 0));
	end_sample(&traced);
	put(&traced, 4, WORDS(0));
	end_sample(&traced);
	put(&traced, 4, WORDS(8 << 16 | 12, 'x', 0));
	end_sample(&traced);
	check_damaged(&traced, "late=120 early=1\nearly=1\ntext='x' late=120 early=1\n",
		      "some samples of sys:e are too short for their field text, and lack it");
}

TEST(fields_that_overlap_cannot_fill_the_memory)
{
	AUTO_BUFFER fields = { 0 };
	for (int i = 0; i < 1000; i++)
		buffer_printf(&fields, FAKE_FIELD("u8 f%d[]", 8, 0, 0), i);
	AUTO_TRACED traced = traced_new(0, .fields = buffer_text(&fields));
	while (traced.raw.size < 60000)
		put(&traced, 8, WORDS(-1));
	end_sample(&traced);
	check_has(decode_fake(&traced.fake, 0), "overflow at their field f2,");
}

/* Programs name their own user_events, and some put a whole schema there. */
TEST(a_format_may_have_a_long_name)
{
	AUTO_FREE char *text =
		xasprintf("name: %0300d\nID: 5\nformat:\n%s\nprint fmt: \"\"\n", 0,
			  FAKE_FIELD("u8 a_field_whose_name_is_rather_long_too", 8, 1, 0));
	AUTO_TRACED traced = traced_new(0, .whole = text);
	put(&traced, 1, WORDS(7));
	end_sample(&traced);
	check_healthy(&traced, "a_field_whose_name_is_rather_long_too=7\n");
}

TEST(formats_name_their_events_in_every_container)
{
	for (int variant = 0; variant < VARIANTS; variant++) {
		AUTO_TRACED traced = traced_new(variant, .id = EVENT_ID);
		traced.fake.events.items->name = NULL;
		end_sample(&traced);
		AUTO_BUFFER bytes =
			traced.piped ? fake_pipe(&traced.fake) : fake_file(&traced.fake);
		assert_text(decode_bytes(&bytes, SHOW_EVENT | THROUGH_PIPE * traced.piped),
			    "sys:e\n");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_keep_their_sign),
		cmocka_unit_test(strings_end_at_a_zero_or_with_their_field),
		cmocka_unit_test(arrays_are_lists),
		cmocka_unit_test(addresses_are_hexadecimal),
		cmocka_unit_test(a_pointer_to_a_string_of_the_kernel_is_that_string),
		cmocka_unit_test(old_formats_give_signs_by_type),
		cmocka_unit_test(a_damaged_format_costs_only_its_own_fields),
		cmocka_unit_test(a_short_sample_keeps_the_fields_that_it_has),
		cmocka_unit_test(fields_that_overlap_cannot_fill_the_memory),
		cmocka_unit_test(a_format_may_have_a_long_name),
		cmocka_unit_test(formats_name_their_events_in_every_container),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
