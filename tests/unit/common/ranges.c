#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/base/hash.h"
#include "common/base/ranges.h"

#define BASE 0xffffffff80fffe00

static void finds_what_a_full_scan_finds(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 60; seed++) {
		struct ranges ranges = { 0 };
		for (uint32_t i = 0; i < seed * 3; i++) {
			uint64_t random = hash_pair(seed, i), start = BASE + random % 1000;
			ranges_add(&ranges, start, start + (random >> 32) % (i % 7 ? 10 : 400), i);
		}
		ranges_sort(&ranges);
		for (uint64_t address = BASE - 1; address < BASE + 1400; address++) {
			const struct range *found = NULL;
			for (size_t i = ranges.all.count; i-- > 0;) {
				const struct range *range = &ranges.all.items[i];
				if (range->start > address || address >= range->end)
					continue;
				found = ranges_covering(&ranges, address, found);
				assert_ptr_equal(found, range);
			}
			assert_null(ranges_covering(&ranges, address, found));
		}
		ranges_release(&ranges);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(finds_what_a_full_scan_finds) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
