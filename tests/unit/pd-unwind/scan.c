#include "cmd/pd-unwind/machines/scan.h"

#include <setjmp.h>

#include <cmocka.h>

#define SCAN(machine, place, after_call, bytes)                                                    \
	scan(&machine_##machine, bytes, sizeof(bytes) - 1, place, after_call)
#define NOT_FOUND (-1)

/* The size of the frame above the stack pointer. */
static int scan(const struct machine *machine, const char *bytes, size_t size, uint64_t place,
		bool after_call)
{
	struct scan result;
	scan_code(machine, &(struct code){ (const uint8_t *)bytes, size }, place, after_call,
		  &result);
	return result.found && result.rule.cfa.base == machine->sp ? result.rule.cfa.offset
								   : NOT_FOUND;
}

static void follows_branches_to_a_return(void **state)
{
	(void)state;
	/* 1: jne 2f; jmp *%rax; 2: vpxor; add $24,%rsp; pop %rbx; ret */
	assert_int_equal(
		SCAN(x86_64, 0, false, "\x75\x02\xff\xe0\xc5\xf9\xef\xc0\x48\x83\xc4\x18\x5b\xc3"),
		40);
	/* add sp, sp, #16; ldp x29, x30, [sp], #32; ret */
	assert_int_equal(SCAN(aarch64, 0, true, "\xff\x43\x00\x91\xfd\x7b\xc2\xa8\xc0\x03\x5f\xd6"),
			 48);
	/* Thumb: add sp, #8; vpop {d8}; pop {r4, pc} */
	assert_int_equal(SCAN(arm, 1, true, "\x02\xb0\xbd\xec\x02\x8b\x10\xbd"), 24);
}

static void sees_through_a_realigned_stack(void **state)
{
	(void)state;
	/* lea 4(%esp),%ecx; and $-16,%esp; push %ecx; pop %ecx; lea -4(%ecx),%esp; ret */
	assert_int_equal(
		SCAN(i386, 0, false, "\x8d\x4c\x24\x04\x83\xe4\xf0\x51\x59\x8d\x61\xfc\xc3"), 4);
}

static void does_not_run_on_into_the_next_function(void **state)
{
	(void)state;
	/* After a call: padding and ret; then push %rbx, pop %rbx and ret. */
	assert_int_equal(SCAN(x86_64, 0, true, "\x0f\x1f\x00\xc3"), NOT_FOUND);
	assert_int_equal(SCAN(x86_64, 0, true, "\x53\x5b\xc3"), NOT_FOUND);
	/* The stack protector: jne 1f; pop %rbx; ret; 1: call; and then a frameless function. */
	assert_int_equal(SCAN(x86_64, 0, true, "\x75\x02\x5b\xc3\xe8\0\0\0\0\xc3"), 16);
	/* The same with the call first. */
	assert_int_equal(SCAN(x86_64, 0, true, "\x74\x06\xe8\0\0\0\0\xc3\x5b\xc3"), 16);
	/* The call has overwritten lr, so `ret` is some other function's. */
	assert_int_equal(SCAN(aarch64, 0, true, "\xc0\x03\x5f\xd6"), NOT_FOUND);
}

static void gives_up_on_what_it_cannot_follow(void **state)
{
	(void)state;
	assert_int_equal(SCAN(x86_64, 0, false, "\xeb\xfe"), NOT_FOUND); /* jmp . */
	assert_int_equal(SCAN(x86_64, 0, false, "\x48\x29\xc4\xc3"), NOT_FOUND); /* sub %rax,%rsp */
	assert_int_equal(SCAN(x86_64, 0, false, "\x48\x83\xc4"), NOT_FOUND);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(follows_branches_to_a_return),
		cmocka_unit_test(sees_through_a_realigned_stack),
		cmocka_unit_test(does_not_run_on_into_the_next_function),
		cmocka_unit_test(gives_up_on_what_it_cannot_follow),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
