/* Code that a process has moved onto huge pages, and JIT code that only looks like it. */
#include "tests/support/decoding.h"
#include "tests/support/unit.h"

#define MEGABYTE 0x100000UL
#define PROGRAM (4 * MEGABYTE)
#define LIBRARY (64 * MEGABYTE)

static void map_at(struct fake *fake, uint64_t time, uint64_t start, uint64_t size, uint64_t offset,
		   const char *path)
{
	fake_map(fake, .time = time, .pid = 7, .start = start, .size = size, .offset = offset,
		 .path = path);
}

static void start_process(struct fake *fake)
{
	fake_event(fake, .sample_type = FAKE_USUAL);
	map_at(fake, 1, PROGRAM, 6 * MEGABYTE, 0x1000, "/bin/p");
	map_at(fake, 2, LIBRARY, 6 * MEGABYTE, 0x1000, "/lib/l.so");
}

static char *name_at(struct fake *fake, uint64_t address)
{
	fake_sample(fake, .time = 9, .pid = 7, .ip = address);
	return decode_fake(fake, SHOW_STACK);
}

TEST(huge_pages_inside_a_file_s_code_are_that_file_s)
{
	static const char *const PATHS[] = { "//anon", "/anon_hugepage (deleted)",
					     "/mnt/huge/libhugetlbfs.tmp.Ab12Cd (deleted)" };
	for (size_t i = 0; i < ARRAY_SIZE(PATHS); i++) {
		AUTO_FAKE fake = { 0 };
		start_process(&fake);
		map_at(&fake, 3, PROGRAM + 2 * MEGABYTE, 2 * MEGABYTE, 0, PATHS[i]);
		map_at(&fake, 4, LIBRARY + 2 * MEGABYTE, 2 * MEGABYTE, 0, PATHS[i]);
		fake_sample(&fake, .time = 5, .pid = 7, .ip = PROGRAM + 2 * MEGABYTE + 4);
		assert_text(name_at(&fake, LIBRARY + 3 * MEGABYTE), "p+0x201004\nl.so+0x301000\n");
	}
}

TEST(code_in_the_place_of_an_unloaded_library_is_jit_code)
{
	AUTO_FAKE fake = { 0 };
	start_process(&fake);
	map_at(&fake, 3, LIBRARY + 0x3000, 0x8000, 0, "//anon");
	assert_text(name_at(&fake, LIBRARY + 0x3004), "[JIT] tid 7+0x4003004\n");
}

TEST(huge_pages_elsewhere_are_jit_code)
{
	AUTO_FAKE fake = { 0 };
	start_process(&fake);
	map_at(&fake, 3, 32 * MEGABYTE, 2 * MEGABYTE, 0, "//anon");
	assert_text(name_at(&fake, 32 * MEGABYTE), "[JIT] tid 7+0x2000000\n");
}

TEST(a_process_that_moved_its_code_before_the_recording_shows_it_between_two_maps)
{
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL);
	map_at(&fake, 0, PROGRAM - 0x2000, 0x2000, 0x1000, "/bin/p");
	map_at(&fake, 0, PROGRAM, 2 * MEGABYTE, 0, "//anon");
	map_at(&fake, 0, PROGRAM + 2 * MEGABYTE, 0x1000, 2 * MEGABYTE + 0x3000, "/bin/p");
	assert_text(name_at(&fake, PROGRAM + 4), "p+0x3004\n");
}

TEST(or_before_the_only_one)
{
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL);
	map_at(&fake, 0, PROGRAM, 2 * MEGABYTE, 0, "//anon");
	map_at(&fake, 0, PROGRAM + 2 * MEGABYTE, 0x1000, 2 * MEGABYTE + 0x3000, "/bin/p");
	assert_text(name_at(&fake, PROGRAM + 4), "p+0x3004\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(huge_pages_inside_a_file_s_code_are_that_file_s),
		cmocka_unit_test(code_in_the_place_of_an_unloaded_library_is_jit_code),
		cmocka_unit_test(huge_pages_elsewhere_are_jit_code),
		cmocka_unit_test(
			a_process_that_moved_its_code_before_the_recording_shows_it_between_two_maps),
		cmocka_unit_test(or_before_the_only_one),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
