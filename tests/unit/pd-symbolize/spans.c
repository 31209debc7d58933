#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cmd/pd-symbolize/symbols/spans.h"
#include "common/base/hash.h"

#define BASE 0xffffffff80fffe00

static void finds_what_a_full_scan_finds(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < 60; seed++) {
		struct spans spans = { 0 };
		for (uint32_t i = 0; i < seed * 3; i++) {
			uint64_t random = hash_pair(seed, i), start = BASE + random % 1000;
			spans_add(&spans, start, start + (random >> 32) % (i % 7 ? 10 : 400), i);
		}
		spans_sort(&spans);
		for (uint64_t address = BASE - 1; address < BASE + 1400; address++) {
			const struct span *found = NULL;
			for (size_t i = spans.all.count; i-- > 0;) {
				const struct span *span = &spans.all.items[i];
				if (span->start > address || address >= span->end)
					continue;
				found = spans_covering(&spans, address, found);
				assert_ptr_equal(found, span);
			}
			assert_null(spans_covering(&spans, address, found));
		}
		spans_release(&spans);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(finds_what_a_full_scan_finds) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
