#include "cmd/pd-unwind/fast/expression.h"

#include <dwarf.h>
#include <setjmp.h>

#include <cmocka.h>

#define OP(name, ...)                                                                              \
	{                                                                                          \
		.atom = DW_OP_##name, ##__VA_ARGS__                                                \
	}
#define LIT(n)                                                                                     \
	{                                                                                          \
		.atom = DW_OP_lit0 + (n)                                                           \
	}
#define RUN(machine, result, ...)                                                                  \
	run(&machine_##machine, (const Dwarf_Op[]){ __VA_ARGS__ },                                 \
	    sizeof((const Dwarf_Op[]){ __VA_ARGS__ }) / sizeof(Dwarf_Op), result)
#define YIELDS(machine, expected, ...)                                                             \
	do {                                                                                       \
		uint64_t result_;                                                                  \
		assert_int_equal(RUN(machine, &result_, __VA_ARGS__), OUTCOME_VALUE);              \
		assert_int_equal(result_, expected);                                               \
	} while (0)
#define REFUSED(...) assert_int_equal(RUN(x86_64, &(uint64_t){ 0 }, __VA_ARGS__), OUTCOME_INVALID)

/* Register 7 points at 16 bytes of stack, and register 16 is 0x103b. */
static enum outcome run(const struct machine *machine, const Dwarf_Op *ops, size_t count,
			uint64_t *result)
{
	static const uint8_t stack[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 0, 0, 0, 0, 0, 0 };
	struct snapshot snapshot = { .machine = machine,
				     .stack = stack,
				     .stack_address = 0x7000,
				     .stack_size = sizeof(stack) };
	registers_set(&snapshot.registers, 7, 0x7000);
	registers_set(&snapshot.registers, 16, 0x103b);
	const struct expression_inputs inputs = { &snapshot, &snapshot.registers, NULL };
	return expression_run(ops, count, &inputs, result);
}

static void a_plt_stub_has_pushed_a_word_by_its_eleventh_byte(void **state)
{
	(void)state;
	YIELDS(x86_64, 0x7010, OP(breg7, .number = 8), OP(breg16), LIT(15), OP(and), LIT(11),
	       OP(ge), LIT(3), OP(shl), OP(plus));
}

static void reads_only_the_stack_copy(void **state)
{
	(void)state;
	YIELDS(x86_64, 9, OP(breg7, .number = 8), OP(deref));
	YIELDS(x86_64, 0x0201, OP(breg7), OP(deref_size, .number = 2));
	YIELDS(i386, 0x04030201, OP(breg7), OP(deref));
	uint64_t address;
	assert_int_equal(RUN(x86_64, &address, OP(breg7, .number = 9), OP(deref)),
			 OUTCOME_UNREADABLE);
	assert_int_equal(address, 0x7009);
}

static void operands_keep_their_order_and_width(void **state)
{
	(void)state;
	YIELDS(x86_64, 5, LIT(7), LIT(2), OP(minus));
	YIELDS(x86_64, -3, LIT(7), OP(neg), LIT(2), OP(div));
	YIELDS(x86_64, INT64_MIN, OP(const8s, .number = INT64_MIN), LIT(1), OP(neg), OP(div));
	YIELDS(i386, UINT32_MAX, LIT(0), LIT(1), OP(minus));
	YIELDS(i386, 1, LIT(1), OP(neg), LIT(0), OP(lt));
	YIELDS(x86_64, 2, LIT(1), LIT(2), LIT(3), OP(rot));
	YIELDS(x86_64, 3, LIT(1), LIT(2), LIT(3), OP(rot), OP(pick, .number = 2));
}

static void branches_count_in_bytes(void **state)
{
	(void)state;
	YIELDS(x86_64, 4, OP(lit4), OP(lit1, .offset = 1), OP(bra, .number = 1, .offset = 2),
	       OP(lit9, .offset = 5));
	YIELDS(x86_64, 9, OP(lit4), OP(lit0, .offset = 1), OP(bra, .number = 1, .offset = 2),
	       OP(lit9, .offset = 5));
}

static void nonsense_is_refused(void **state)
{
	(void)state;
	REFUSED(OP(skip, .number = -3));
	REFUSED(OP(lit1), OP(skip, .number = -4, .offset = 1));
	REFUSED(LIT(1), OP(plus));
	REFUSED(LIT(1), LIT(0), OP(mod));
	REFUSED(OP(breg3));
	REFUSED(OP(bregx, .number = UINT64_MAX));
	REFUSED(OP(call_frame_cfa));
	REFUSED(LIT(1), LIT(1), OP(xderef));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_plt_stub_has_pushed_a_word_by_its_eleventh_byte),
		cmocka_unit_test(reads_only_the_stack_copy),
		cmocka_unit_test(operands_keep_their_order_and_width),
		cmocka_unit_test(branches_count_in_bytes),
		cmocka_unit_test(nonsense_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
