/* What a tracepoint's `print fmt` line makes of a sample. */
#include "cmd/pd-format/fields/print_fmt.h"

#include "tests/support/fake_tracing.h"
#include "tests/support/unit.h"

#define UNCOMPILED "(not compiled)"
#define FAILED "(failed)"

static const char FIELDS[] = FAKE_FIELD("int common_pid", 4, 4, 1) //
	FAKE_FIELD("int minus", 8, 4, 1) //
	FAKE_FIELD("u32 big", 12, 4, 0) //
	FAKE_FIELD("u64 wide", 16, 8, 0) //
	FAKE_FIELD("s8 tiny", 24, 1, 1) //
	FAKE_FIELD("u8 five", 25, 1, 0) //
	FAKE_FIELD("u16 zero", 26, 2, 0) //
	FAKE_FIELD("char full[4]", 28, 4, 0) //
	FAKE_FIELD("u8 bytes[16]", 32, 16, 0) //
	FAKE_FIELD("u8 v4[8]", 48, 8, 0) //
	FAKE_FIELD("u8 v6[24]", 56, 24, 0) //
	FAKE_FIELD("__data_loc char[] name", 80, 4, 0) //
	FAKE_FIELD("__rel_loc s16[] list", 84, 4, 1) //
	FAKE_FIELD("__data_loc char[][2] names", 88, 8, 0) //
	FAKE_FIELD("__data_loc cpumask_t cpus", 96, 4, 0) //
	FAKE_FIELD("const char * known", 16, 4, 0) //
	FAKE_FIELD("const char * unknown", 12, 4, 0) //
	FAKE_FIELD("int beyond", 400, 4, 1);

static void put(bool big_endian, struct buffer *to, uint64_t value, unsigned size)
{
	for (unsigned i = 0; i < size; i++)
		buffer_add_char(to, (char)(value >> 8 * (big_endian ? size - 1 - i : i)));
}

static struct buffer make_raw(bool big_endian, unsigned long_size)
{
	struct buffer raw = { 0 };
	put(big_endian, &raw, 1, 4);
	put(big_endian, &raw, 77, 4);
	put(big_endian, &raw, -7, 4);
	put(big_endian, &raw, 0xfffffff0, 4);
	put(big_endian, &raw, 0x123456789abcdef0, 8);
	buffer_add(&raw, "\xfe\5\0\0full", 8);
	buffer_add(&raw, "\xa0\1\2\3\4\5\6\7\0\0\0\0\0\0\0\xff", 16);
	put(big_endian, &raw, 2, 2);
	buffer_add(&raw, "\x1f\x90\x7f\0\0\1", 6);
	put(big_endian, &raw, 10, 2);
	buffer_add(&raw, "\0\x50....\xfe\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\1", 22);
	const uint32_t places[] = { 6 << 16 | 100, 4 << 16 | 18, 3 << 16 | 103, 6 << 16 | 100,
				    8 << 16 | 110 };
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		put(big_endian, &raw, places[i], 4);
	buffer_add(&raw, "hello", 6);
	put(big_endian, &raw, 3, 2);
	put(big_endian, &raw, -2, 2);
	for (unsigned byte = 0; byte < 8; byte += long_size)
		put(big_endian, &raw, UINT64_C(0x200000027) >> 8 * byte, long_size);
	return raw;
}

static char *printed(const char *line, bool big_endian, unsigned long_size)
{
	AUTO_FREE char *of_kernel =
		xasprintf("name: test\nID: 1\nformat:\n%s\nprint fmt: %s\n", FIELDS, line);
	AUTO_FREE char *text =
		trace_format_text(of_kernel, strlen(of_kernel), big_endian, long_size);
	struct error err = { 0 };
	AUTO(trace_format) *format = trace_format_parse(text, &err);
	assert_non_null(format);
	AUTO(print_fmt) *print = print_fmt_compile(format);
	if (!print)
		return xstrdup(UNCOMPILED);

	AUTO_BUFFER raw = make_raw(big_endian, long_size);
	AUTO_BUFFER labels = { 0 };
	labels_add(&labels, (struct label){ "known", "in the kernel", false });
	labels_add(&labels, (struct label){ "unknown", "0xfffffff0", true });
	const struct sample sample = { .raw = (const uint8_t *)raw.bytes,
				       .raw_size = raw.size,
				       .labels = labels_in(&labels) };
	AUTO_BUFFER out = { 0 };
	return xstrdup(print_fmt_run(print, &sample, &out) ? buffer_text(&out) : FAILED);
}

static void check_with_long(const char *line, unsigned long_size, const char *expected)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		AUTO_FREE char *text = printed(line, big_endian, long_size);
		if (strcmp(text, expected))
			print_error("%.200s, big-endian %d, long %u\n", line, big_endian,
				    long_size);
		assert_string_equal(text, expected);
	}
}

static void check_line(const char *line, const char *expected)
{
	check_with_long(line, 4, expected);
	check_with_long(line, 8, expected);
}

/* The line is spelled as it is in the kernel. */
#define CHECK(expected, ...) check_line(#__VA_ARGS__, expected)

TEST(conversions_are_those_of_printf)
{
	CHECK("", "");
	CHECK("100% \"a\"\tb", "100%% \"a\""
			       "\tb\n");
	CHECK("-7 4294967289 fffffff9 -16", "%d %u %x %i", REC->minus, REC->minus, REC->minus,
	      REC->big);
	CHECK("123456789abcdef0 1311768467463790320 9ABCDEF0", "%llx %Lu %X", REC->wide, REC->wide,
	      REC->wide);
	CHECK("-2 254 65529 -16 77", "%d %hhu %hu %hd %d", REC->tiny, REC->tiny, REC->minus,
	      REC->big, REC->ent.pid);
	CHECK("[  5|5  |005|+5|0x5|05|0x0005| -07]", "[%3d|%-3u|%03x|%+d|%#x|%#o|%#06x|%4.2d]", 5,
	      5, 5, 5, 5, 5, 5, REC->minus);
	CHECK("[    5|5      |he|  h]", "[%*d|%*d|%.*s|%3.1s]", REC->five, 5, REC->minus, 5, 2,
	      __get_str(name), __get_str(name));
	CHECK("f-|\n|full  |", "%c%c%c|%c|%-6s|", REC->full[0], REC->zero, '-', '\n', REC->full);
	CHECK("0xfffffff0 (nil) 0x0 0x5 -7", "%p %p %pS %ps %pe", REC->unknown, (void *)0,
	      (void *)REC->zero, (void *)REC->five, (void *)(long)REC->minus);
}

TEST(a_long_has_the_size_of_the_recording_machine)
{
	const char *line =
		"\"%lx %zu %ld %d\", (unsigned long)REC->minus, sizeof(long), REC->wide, -1L < 1U";
	check_with_long(line, 4, "fffffff9 4 -1698898192 0");
	check_with_long(line, 8, "fffffffffffffff9 8 1311768467463790320 1");
}

/* The compiler of this test is the oracle. */
#define CHECK_AS_C(...)                                                                            \
	do {                                                                                       \
		AUTO_FREE char *expected = xasprintf("%lld", (long long)(__VA_ARGS__));            \
		check_line("\"%lld\", (long long)(" #__VA_ARGS__ ")", expected);                   \
	} while (0)

#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wsign-compare"

TEST(arithmetic_is_that_of_c)
{
	const struct {
		int minus;
		uint32_t big;
		uint64_t wide;
		int8_t tiny;
		uint8_t five;
		uint16_t zero;
	} values = { -7, 0xfffffff0, 0x123456789abcdef0, -2, 5, 0 }, *REC = &values;
	CHECK_AS_C(1 + 2 * REC->five - 8 / 2 - 1);
	CHECK_AS_C(1 | REC->five ^ 6 & 3 << 1 + 1);
	CHECK_AS_C(REC->minus / 2 * 100 + REC->minus % 4);
	CHECK_AS_C(REC->minus / 2U + REC->big % 7);
	CHECK_AS_C(REC->minus >> 1);
	CHECK_AS_C(REC->big >> 4ULL);
	CHECK_AS_C(REC->big << 4);
	CHECK_AS_C(REC->big + 32);
	CHECK_AS_C(REC->big + 32LL);
	CHECK_AS_C(REC->five - 6);
	CHECK_AS_C(~REC->five + -REC->tiny + +1);
	CHECK_AS_C(~REC->big + !REC->zero + !!REC->wide);
	CHECK_AS_C((REC->minus < 0) + 2 * (REC->minus < 1U) + 4 * (REC->minus > REC->big));
	CHECK_AS_C((REC->five <= 5) + 2 * (REC->five >= 6) + 4 * (REC->five != 5 == 0));
	CHECK_AS_C(REC->zero && 1 / REC->zero || REC->five && REC->tiny);
	CHECK_AS_C(REC->zero ? 1 : REC->five ? REC->minus : 3U);
	CHECK_AS_C((uint8_t)REC->wide + (short)REC->wide + (signed char)REC->big + (bool)256);
	CHECK_AS_C((unsigned int)((REC->wide) >> 20) - (unsigned short)-1);
	CHECK_AS_C(-0x80000000 + -2147483648 + 010 + 'a');
	CHECK_AS_C(sizeof(uint16_t) + sizeof(REC->wide) + (REC)->five);
	CHECK("-9223372036854775808 0", "%lld %lld", (s64)(1ULL << 63) / -1,
	      (s64)(1ULL << 63) % -1);
	CHECK("5 1", "%d %d", (gfp_t)(REC->five), __builtin_expect(!!(REC->five), 0));
}

TEST(strings_and_arrays_come_from_the_sample)
{
	CHECK("full hello lo,hello", "%s %s %s,%s", REC->full, __get_str(name), __get_str(names[0]),
	      __get_str(names[1]));
	CHECK("hello no", "%s %s", REC->full[0] ? (char *)__get_str(name) : "-",
	      REC->zero ? REC->full : "no");
	CHECK("in the kernel fffffff0 (null)", "%s %s %s", REC->known, REC->unknown, ((void *)0));
	CHECK("160 5 -2 3 4", "%d %d %d %d %u", *REC->bytes, REC->bytes[REC->five],
	      __get_rel_dynamic_array(list)[1], ((u16 *)__get_rel_dynamic_array(list))[0],
	      __get_rel_dynamic_array_len(list));
	CHECK("a0 01 02|a001|", "%s|%s|%s", __print_hex(REC->bytes, 3),
	      __print_hex_str(REC->bytes, 2), __print_hex(REC->bytes, 0));
	CHECK("{0xa0,0x1} {0x3,0xfffe} {}", "%s %s %s", __print_array(REC->bytes, 2, sizeof(u8)),
	      __print_dynamic_array(list, 2), __print_array(REC->bytes, 0, 8));
	CHECK("0-2,5,33 00000002,00000027 0-2 27", "%s %s %*pbl %*pb", __get_cpumask(cpus),
	      __get_bitmask(cpus), 4, __get_dynamic_array(cpus), 8, __get_dynamic_array(cpus));
}

TEST(flags_and_symbols_have_names)
{
	CHECK("A|C", "%s",
	      __print_flags(REC->five, "|", { 0, "NONE" }, { 1, "A" }, { 3, "AB" },
			    { (1 << 2), "C" }));
	CHECK("C,0x1", "%s",
	      __print_flags(REC->five, ",", { 4, "C" }, { -1, ((void *)0) }, { 1, "A" }));
	CHECK("[]", "[%s]", __print_flags(REC->zero, "|", { FLAG_A, "A" }, { 2, "B" }, {}));
	CHECK("C|0x1", "%s",
	      __print_flags(REC->five, "|", { (1 << BIT_A), "A" }, { (FLAG_B) | 1, "B" },
			    { 4, "C" }));
	CHECK("E2BIG 0xfffffff9 0x0", "%s %s %s",
	      __print_symbolic(REC->minus, { 7, "no" }, { -7, "E2BIG" }),
	      __print_symbolic(REC->minus, { 1, "no" }),
	      __print_symbolic(REC->zero, { ENUMERATOR, "no" }));
}

TEST(addresses_are_spelled_as_the_kernel_does)
{
	CHECK("160.1.2.3 160.001.002.003 3.2.1.160", "%pI4 %pi4 %pI4l", REC->bytes, REC->bytes,
	      REC->bytes);
	CHECK("102.117.108.108", "%pI4", &REC->full);
	CHECK("a001:203:405:607::ff a001:0203:0405:0607:0000:0000:0000:00ff", "%pI6c %pI6",
	      REC->bytes, REC->bytes);
	CHECK("127.0.0.1:8080 [fe80::1]:80 fe80::1", "%pISpc %pISpc %pISc", REC->v4, REC->v6,
	      REC->v6);
	CHECK("a0:01:02:03:04:05 05:04:03:02:01:a0 a0-01-02-03-04-05 a00102030405",
	      "%pM %pMR %pMF %pm", REC->bytes, REC->bytes, REC->bytes, REC->bytes);
	CHECK("a0010203-0405-0607-0000-0000000000ff 030201A0-0504-0706-0000-0000000000FF",
	      "%pU %pUL", REC->bytes, REC->bytes);
	CHECK("a0 01 a0:01:02", "%2ph %*phC", REC->bytes, 3, REC->bytes);
}

TEST(what_only_the_kernel_knows_is_not_guessed)
{
	CHECK("page=? pfn=5", "page=%p pfn=%d", ((struct page *)vmemmap_base) + REC->five,
	      REC->five);
	CHECK("? 0xfffffff0", "%p %p", REC->unknown + 1, REC->unknown);
	CHECK(UNCOMPILED, "age=%d", jiffies - REC->five);
	CHECK(UNCOMPILED, "%u", jiffies_to_msecs(REC->five));
	CHECK(UNCOMPILED, "%d", REC->five.member);
	CHECK(FAILED, "%pd", REC->bytes);
}

TEST(malformed_lines_are_refused)
{
	static const char *const LINES[] = {
		"",
		"\"open",
		"\"%d\"",
		"\"\", 1",
		"\"%\"",
		"\"%n\", 1",
		"\"%f\", 1",
		"\"%d\", (1",
		"\"%d\", 1 +",
		"\"%d\", 1 ? 2",
		"\"%d\", REC->absent",
		"\"%d\", 09",
		"\"%d\", 1 2",
		"\"%d\", 99999999999999999999",
		"\"%d\", REC->five[0]",
		"\"%d\", REC->full + 1",
		"\"%s\", __get_str(names[2])",
		"\"%999999d\", 1",
		"\"%d\", (int)",
		"\"%s\", __print_symbolic(1, { REC->five, \"A\" })",
		"\"%s\", __print_flags(1, 2)",
	};
	for (size_t i = 0; i < ARRAY_SIZE(LINES); i++)
		check_line(LINES[i], UNCOMPILED);
}

TEST(a_sample_that_cannot_be_printed_fails)
{
	CHECK(FAILED, "%d", REC->beyond);
	CHECK(FAILED, "%d", REC->bytes[16]);
	CHECK(FAILED, "%d", REC->bytes[REC->minus]);
	CHECK(FAILED, "%d", 1 / REC->zero);
	CHECK(FAILED, "%d", 1 << 32);
	CHECK(FAILED, "%d", REC->full);
	CHECK(FAILED, "%s", __print_hex(REC->bytes, 17));
	CHECK(FAILED, "%s", __print_array(REC->bytes, 1, 3));
	CHECK(FAILED, "%pI6", REC->full);
	CHECK(FAILED, "%pIS", REC->bytes);
	CHECK(FAILED, "%*pbl", 129, REC->bytes);
	CHECK(FAILED, "%65000d%65000d%65000d%65000d%*d", 1, 1, 1, 1, 2000000000, 1);
}

TEST(depth_is_bounded)
{
	static const char *const STEPS[] = { "(", "-", "(int)", "1 ? 1 : ", "REC->five + " };
	for (size_t i = 0; i < ARRAY_SIZE(STEPS); i++) {
		AUTO_BUFFER line = { 0 };
		buffer_add_text(&line, "\"%d\", ");
		while (line.size < 120000)
			buffer_printf(&line, "%s ", STEPS[i]);
		buffer_add_char(&line, '1');
		check_line(buffer_text(&line), UNCOMPILED);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(conversions_are_those_of_printf),
		cmocka_unit_test(a_long_has_the_size_of_the_recording_machine),
		cmocka_unit_test(arithmetic_is_that_of_c),
		cmocka_unit_test(strings_and_arrays_come_from_the_sample),
		cmocka_unit_test(flags_and_symbols_have_names),
		cmocka_unit_test(addresses_are_spelled_as_the_kernel_does),
		cmocka_unit_test(what_only_the_kernel_knows_is_not_guessed),
		cmocka_unit_test(malformed_lines_are_refused),
		cmocka_unit_test(a_sample_that_cannot_be_printed_fails),
		cmocka_unit_test(depth_is_bounded),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
