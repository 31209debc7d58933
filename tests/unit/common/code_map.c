#include "common/jit/code_map.h"
#include "common/sample/sample.h"
#include "tests/support/unit.h"

static struct jit_match find_by_scanning(const struct code_map *map, uint64_t address,
					 uint64_t time)
{
	const struct jit_code *last = NULL, *loaded = NULL;
	bool shared = false, names_differ = false;
	vec_each(&map->codes, code) {
		if (address < code->start || address >= code->end)
			continue;
		shared |= last != NULL;
		names_differ |= last && last->name != code->name;
		if (!last || code->time >= last->time)
			last = code;
		if (time != NO_TIME && code->time <= time &&
		    (!loaded || code->time >= loaded->time))
			loaded = code;
	}
	return (struct jit_match){ loaded ? loaded : last, loaded, shared,
				   names_differ && !loaded };
}

TEST(finds_what_a_full_scan_finds)
{
	for (uint64_t seed = 0; seed < 50; seed++) {
		struct code_map map = { .timed = true };
		for (uint32_t i = 0; i < seed * 2; i++) {
			const uint64_t random = hash_pair(seed, i);
			const struct jit_code code = { .start = 10 + random % 200,
						       .time = (random >> 16) % 9,
						       .name = (random >> 24) % 2 };
			code_map_add(&map, &code, (random >> 32) % (i % 7 ? 8 : 150));
		}
		code_map_finish(&map);
		for (uint64_t address = 0; address < 400; address++) {
			const uint64_t time = address % 10 ? hash_pair(address, seed) % 9 : NO_TIME;
			const struct jit_match found = code_map_find(&map, address, time);
			const struct jit_match right = find_by_scanning(&map, address, time);
			assert_ptr_equal(found.code, right.code);
			assert_int_equal(found.shared, right.shared);
			assert_int_equal(found.ambiguous, right.ambiguous);
		}
		code_map_release(&map);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(finds_what_a_full_scan_finds) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
