#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sys/param.h>
#include <zlib.h>

#include "common/base/hash.h"
#include "common/base/vec.h"
#include "common/binaries/lazy_section.h"

#define SIZE (3 * LAZY_BLOCK_SIZE + 12345)

struct example {
	uint8_t *plain, *stored, *bytes;
	uLongf stored_size;
	VEC(size_t) units;
	struct lazy_section *section;
};

/* The second unit starts at `first_size`. Every third has a length of 64 bits. */
static struct example example_new(size_t first_size)
{
	struct example made = { .plain = xmalloc(SIZE), .stored_size = compressBound(SIZE) };
	for (size_t i = 0; i < SIZE; i++)
		made.plain[i] = 'a' + hash_pair(i / 3, 1) % 4;
	for (size_t at = 0, size = first_size; at + DWARF_UNIT_LENGTH_MOST <= SIZE;
	     at += size, size = DWARF_UNIT_LENGTH_MOST + hash_pair(at, 2) % (at % 2 ? 50 : 90000)) {
		const bool wide = made.units.count % 3 == 1;
		const uint32_t length = htole32(wide ? UINT32_MAX : size - sizeof(length));
		const uint64_t long_length = htole64(size - DWARF_UNIT_LENGTH_MOST);
		memcpy(made.plain + at, &length, sizeof(length));
		if (wide)
			memcpy(made.plain + at + sizeof(length), &long_length, sizeof(long_length));
		vec_push(&made.units, at);
	}
	made.stored = xmalloc(made.stored_size);
	assert_int_equal(compress2(made.stored, &made.stored_size, made.plain, SIZE, 1), Z_OK);
	return made;
}

static void example_open(struct example *example, size_t claimed_size)
{
	example->bytes = xcalloc(1, claimed_size);
	example->section = lazy_section_new(cursor_over(example->stored, example->stored_size),
					    example->bytes, claimed_size, true);
}

static void example_release(struct example *example)
{
	lazy_section_free(example->section);
	free(example->plain);
	free(example->stored);
	free(example->bytes);
	vec_release(&example->units);
}

static void keeps_heads_wherever_a_block_ends(void **state)
{
	(void)state;
	const size_t before_end[] = { 0, 1, 3, 4, 5, 11, 12, 13, 100, LAZY_UNIT_HEAD };
	for (size_t i = 0; i < ARRAY_SIZE(before_end); i++) {
		struct example example = example_new(LAZY_BLOCK_SIZE - before_end[i]);
		example_open(&example, SIZE);
		assert_true(lazy_section_wait(example.section));
		vec_each(&example.units, unit)
			assert_memory_equal(example.bytes + *unit, example.plain + *unit,
					    MIN(LAZY_UNIT_HEAD, SIZE - *unit));
		assert_int_equal(example.bytes[LAZY_UNIT_HEAD], 0);
		example_release(&example);
	}
}

static void loads_ranges_in_any_order(void **state)
{
	(void)state;
	struct example example = example_new(LAZY_BLOCK_SIZE);
	example_open(&example, SIZE);
	assert_true(lazy_section_load(example.section, 3 * LAZY_PAGE_SIZE, 1));
	assert_int_equal(example.bytes[3 * LAZY_PAGE_SIZE - 1], 0);
	assert_int_equal(example.bytes[4 * LAZY_PAGE_SIZE], 0);
	for (uint64_t i = 0; i < 100; i++) {
		const size_t offset = hash_pair(i, 3) % SIZE, size = hash_pair(i, 4) % 100000;
		assert_true(lazy_section_load(example.section, offset, size));
		assert_memory_equal(example.bytes + offset, example.plain + offset,
				    MIN(size, SIZE - offset));
	}
	assert_true(lazy_section_load(example.section, UINT64_MAX, UINT64_MAX));
	assert_true(lazy_section_load(example.section, 0, UINT64_MAX));
	assert_memory_equal(example.bytes, example.plain, SIZE);
	example_release(&example);
}

static void trims_the_oldest_once_and_keeps_heads(void **state)
{
	(void)state;
	struct example example = example_new(LAZY_BLOCK_SIZE);
	example_open(&example, SIZE);
	const size_t inside = LAZY_BLOCK_SIZE / 2, size = 4096;
	assert_true(lazy_section_load(example.section, 0, SIZE));
	lazy_section_trim(example.section, SIZE - inside);
	assert_int_equal(example.bytes[inside], 0);
	assert_memory_equal(example.bytes + LAZY_BLOCK_SIZE, example.plain + LAZY_BLOCK_SIZE,
			    SIZE - LAZY_BLOCK_SIZE);

	assert_true(lazy_section_load(example.section, inside, size));
	lazy_section_trim(example.section, 0);
	assert_memory_equal(example.bytes + inside, example.plain + inside, size);
	vec_each(&example.units, unit)
		assert_memory_equal(example.bytes + *unit, example.plain + *unit,
				    MIN(LAZY_UNIT_HEAD, SIZE - *unit));

	assert_true(lazy_section_load(example.section, 0, SIZE));
	assert_memory_equal(example.bytes, example.plain, SIZE);
	example_release(&example);
}

static void check_refused(struct example *example, size_t claimed_size)
{
	example_open(example, claimed_size);
	assert_false(lazy_section_wait(example->section));
	assert_false(lazy_section_load(example->section, claimed_size - 1, 1));
	assert_true(lazy_section_load(example->section, 0, LAZY_BLOCK_SIZE));
	assert_memory_equal(example->bytes, example->plain, LAZY_BLOCK_SIZE);
	lazy_section_free(TAKE(example->section));
	free(TAKE(example->bytes));
}

static void refuses_a_wrong_size_checksum_or_end(void **state)
{
	(void)state;
	struct example example = example_new(100);
	check_refused(&example, SIZE - 1);
	check_refused(&example, SIZE + 1);
	example.stored[example.stored_size - 1] ^= 1;
	check_refused(&example, SIZE);
	example.stored_size -= example.stored_size / 4;
	check_refused(&example, SIZE);
	example_release(&example);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keeps_heads_wherever_a_block_ends),
		cmocka_unit_test(loads_ranges_in_any_order),
		cmocka_unit_test(trims_the_oldest_once_and_keeps_heads),
		cmocka_unit_test(refuses_a_wrong_size_checksum_or_end),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
