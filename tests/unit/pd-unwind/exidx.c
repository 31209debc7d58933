#include "cmd/pd-unwind/fast/exidx.h"

#include <setjmp.h>

#include <cmocka.h>

#include "cmd/pd-unwind/machines/arm_code.h"

#define FUNCTION 0x1000
#define IN_EXTAB 4 /* from the entry's second word to the word after it */
#define LOOK_UP(rule, ...)                                                                         \
	look_up(FUNCTION, (const uint32_t[]){ __VA_ARGS__ },                                       \
		sizeof((const uint32_t[]){ __VA_ARGS__ }) / 4, rule)

static struct cursor bytes_at(const void *file, uint64_t address)
{
	return code_at(file, address);
}

/* The index has one entry. `words` are its second word and then the table that it may point to. */
static enum row look_up(uint32_t address, const uint32_t *words, size_t count, struct rule *rule)
{
	uint32_t file[8] = { htole32(FUNCTION) };
	for (size_t i = 0; i < count; i++)
		file[i + 1] = htole32(words[i]);
	const struct code code = { (const uint8_t *)file, 4 * (count + 1) };
	const struct exidx index = { .size = 8, .bytes_at = bytes_at, .file = &code };
	return exidx_rule(&index, address, rule);
}

static void assert_frame(const struct rule *rule, unsigned base, int size, int lr_offset)
{
	assert_int_equal(rule->cfa.base, base);
	assert_int_equal(rule->cfa.offset, size);
	const struct recipe *lr = rule_recipe(rule, ARM_LR);
	assert_int_equal(lr ? lr->offset : 0, lr_offset);
}

static void an_entry_in_the_index(void **state)
{
	(void)state;
	struct rule rule;
	assert_int_equal(LOOK_UP(&rule, 0x8017a8b0), ROW_FOUND); /* 96 bytes, then r4 and lr */
	assert_frame(&rule, ARM_SP, 104, -4);
	assert_int_equal(rule_recipe(&rule, ARM_R4)->offset, -8);
	assert_int_equal(LOOK_UP(&rule, 0x80b0b0b0), ROW_FOUND);
	assert_frame(&rule, ARM_SP, 0, 0);
	assert_int_equal(LOOK_UP(&rule, 0x809b40a8), ROW_FOUND); /* from r11 - 4 */
	assert_frame(&rule, ARM_R11, 4, -4);
}

static void entries_in_the_table(void **state)
{
	(void)state;
	struct rule rule;
	/* From r7, 5444 bytes, then r4 to r11 and lr. */
	assert_int_equal(LOOK_UP(&rule, IN_EXTAB, 0x810197b2, 0xd009afb0), ROW_FOUND);
	assert_frame(&rule, ARM_R7, 5444 + 36, -4);
	/* A C++ function: a personality routine, then d8 and d9, lr, and r0 and r1 above it. */
	assert_int_equal(LOOK_UP(&rule, IN_EXTAB, 0x100, 0x01c98184, 0x00b103b0), ROW_FOUND);
	assert_frame(&rule, ARM_SP, 28, -12);
}

static void a_signal_frame_restores_pc_and_lr(void **state)
{
	(void)state;
	struct rule rule;
	assert_int_equal(LOOK_UP(&rule, IN_EXTAB, 0x810107b1, 0x0f8fffb0), ROW_FOUND);
	assert_true(rule.signal);
	assert_int_equal(rule.return_register, ARM_PC);
	assert_int_equal(rule.count, 16);
}

static void no_entry_is_not_a_corrupt_one(void **state)
{
	(void)state;
	struct rule rule;
	assert_int_equal(look_up(FUNCTION - 1, &(uint32_t){ 0x80b0b0b0 }, 1, &rule), ROW_NONE);
	assert_int_equal(LOOK_UP(&rule, 1), ROW_NONE);
	assert_int_equal(LOOK_UP(&rule, 0x808000b0), ROW_NONE);

	assert_int_equal(LOOK_UP(&rule, 0x80ffb0b0), ROW_CORRUPT);
	assert_int_equal(LOOK_UP(&rule, 0x80000084), ROW_CORRUPT); /* half an instruction */
	assert_int_equal(LOOK_UP(&rule, 0x100), ROW_CORRUPT);
	assert_int_equal(LOOK_UP(&rule, IN_EXTAB, 0x8105b0b0), ROW_CORRUPT);
	assert_int_equal(LOOK_UP(&rule, IN_EXTAB, 0x8101b2ff, 0xffffff7f), ROW_CORRUPT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_entry_in_the_index),
		cmocka_unit_test(entries_in_the_table),
		cmocka_unit_test(a_signal_frame_restores_pc_and_lr),
		cmocka_unit_test(no_entry_is_not_a_corrupt_one),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
