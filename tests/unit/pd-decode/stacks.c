/* A sample's call chain, user state and branches. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "tests/support/decoding.h"
#include "tests/support/fake_machine.h"

#define CHAINS (FAKE_USUAL | PERF_SAMPLE_CALLCHAIN)
#define DWARF (CHAINS | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
#define STACKS (SHOW_STACK | SHOW_STOP)

static void a_chain_starts_at_the_ip_and_has_no_markers(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = CHAINS);
	add_machine(&fake);
	fake_sample(&fake, .time = 1, .pid = 7, .ip = KERNEL + 1, IN_KERNEL,
		    .chain = WORDS(PERF_CONTEXT_KERNEL, KERNEL + 1, KERNEL + 2, PERF_CONTEXT_USER,
				   0x1003, 0x2000, 0));
	fake_sample(&fake, .time = 2, .pid = 7, .ip = 0x1001,
		    .chain = WORDS(PERF_CONTEXT_USER, 0x1001, 0x1001));
	fake_sample(&fake, .time = 3, .pid = 7, .ip = 0x1001);
	fake_sample(
		&fake, .time = 4, .pid = 7, .ip = 0x1001, .mode = PERF_RECORD_MISC_GUEST_KERNEL,
		.chain = WORDS(PERF_CONTEXT_GUEST_KERNEL, 0x1001, PERF_CONTEXT_GUEST_USER, 0x1002));
	assert_text(decode_fake(&fake, STACKS),
		    "k:[kernel.kallsyms]+0x1 k:[kernel.kallsyms]+0x2^ p+0x3 p+0x1000^ complete\n"
		    "p+0x1 p+0x1^ complete\n"
		    "p+0x1 none\n"
		    "k:[guest.kernel.kallsyms]+0x1001 [unknown]+0x1002 complete\n");
}

static void a_precise_ip_stands_in_for_the_start_of_the_chain(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = CHAINS, .precise = 2);
	add_machine(&fake);
	fake_sample(&fake, .time = 1, .pid = 7, .ip = 0x1010,
		    .chain = WORDS(PERF_CONTEXT_USER, 0x1014, 0x1500));
	assert_text(decode_fake(&fake, STACKS), "p+0x10 p+0x500^ complete\n");
}

static void a_chain_at_the_depth_limit_is_truncated(void **state)
{
	(void)state;
	uint64_t chain[200] = { PERF_CONTEXT_USER };
	for (size_t i = 1; i < ARRAY_SIZE(chain); i++)
		chain[i] = 0x1000;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = CHAINS | PERF_SAMPLE_ID);
	fake_event(&fake, .config = 1, .sample_type = CHAINS | PERF_SAMPLE_ID, .max_stack = 4);
	const uint32_t cases[][2] = { { 0, 126 }, { 0, 127 }, { 1, 3 },
				      { 1, 4 },	  { 0, 150 }, { 0, 127 } };
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		fake_sample(&fake, .event = cases[i][0], .time = 1 + i, .ip = 0x1000,
			    .chain = { chain, 1 + cases[i][1] });
	assert_text(decode_fake(&fake, SHOW_STOP),
		    "complete\ntruncated\ncomplete\ntruncated\ncomplete\ncomplete\n");
}

static void stack_bytes_await_the_unwinder(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = DWARF, .user_registers = X86_64_MASK, .stack_size = 8);
	add_machine(&fake);
	struct words kernel = WORDS(PERF_CONTEXT_KERNEL, KERNEL);
	fake_sample(&fake, .time = 1, .pid = 7, .ip = KERNEL, IN_KERNEL, .chain = kernel, .abi = 2,
		    .stack = "bytes");
	fake_sample(&fake, .time = 2, .pid = 2, .ip = KERNEL, IN_KERNEL, .chain = kernel);
	fake_sample(&fake, .time = 3, .pid = 7, .ip = 0x1001,
		    .chain = WORDS(PERF_CONTEXT_USER, 0x1001, 0x1002), .abi = 2);
	assert_text(decode_fake(&fake, STACKS | SHOW_USER),
		    "k:[kernel.kallsyms]+0x0 none x86_64 mask=ff0fff 0..17 stack=bytes/8\n"
		    "k:[kernel.kallsyms]+0x0 complete\n"
		    "p+0x1 p+0x2^ complete x86_64 mask=ff0fff 0..17 stack=/8\n");
}

static void the_architecture_is_that_of_the_thread(void **state)
{
	(void)state;
	static const struct {
		const char *machine, *map;
		uint64_t mask;
		uint8_t abi;
		const char *expected;
	} cases[] = {
		{ "x86_64", "/p", X86_64_MASK, 1, "i386 mask=ff0fff 0..17" },
		{ "i686", "/p", 0xffff, 1, "i386 mask=ffff 0..f" },
		{ "aarch64", "/p", AARCH64_MASK, 2, "aarch64 mask=1ffffffff 0..20" },
		{ "aarch64", "/p", AARCH64_MASK, 1, "arm mask=ffff 0..20" },
		{ "aarch64", "/p", 1 << 30, 2, "aarch64 mask=40000000 1e..1e" },
		{ "armv7l", "/p", 0xffff, 1, "arm mask=ffff 0..f" },
		{ "s390x", "/p", 0x3ffffffff, 2, "other mask=3ffffffff" },
		{ NULL, "/p", X86_64_MASK, 2, "x86_64 " },
		{ NULL, "/p", X86_64_MASK, 1, "i386 " },
		{ NULL, "/p", AARCH64_MASK | 1ULL << 46, 2, "aarch64 " },
		{ NULL, "/p", 0xffff, 1, "i386 " },
		{ NULL, "[vectors]", 0xffff, 1, "arm " },
		{ NULL, "/p", 0xffffffff, 2, "other " },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_FAKE fake = { 0 };
		fake_event(&fake, .sample_type = CHAINS | PERF_SAMPLE_REGS_USER,
			   .user_registers = cases[i].mask);
		if (cases[i].machine)
			fake_put_text(&fake, &fake.features[FAKE_ARCH], cases[i].machine);
		fake_map(&fake, .pid = 7, .start = 0x1000, .path = cases[i].map);
		fake_sample(&fake, .time = 1, .pid = 7, .abi = cases[i].abi);
		assert_text_has(decode_fake(&fake, SHOW_USER), cases[i].expected);
	}
}

static void a_branch_call_stack_is_a_stack(void **state)
{
	(void)state;
	struct fake_branch calls[32];
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		calls[i] = (struct fake_branch){ .from = 0x1100 + i, .to = 0x1200 + i };
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = CHAINS | PERF_SAMPLE_BRANCH_STACK,
		   .branch_filter = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK);
	add_machine(&fake);
	fake_sample(&fake, .time = 1, .pid = 7, .ip = 0x1205,
		    .chain = WORDS(PERF_CONTEXT_USER, 0x1205, 0xbad), .branches = calls,
		    .branch_count = 2);
	fake_sample(&fake, .time = 2, .pid = 7, .ip = KERNEL, IN_KERNEL,
		    .chain = WORDS(PERF_CONTEXT_KERNEL, KERNEL), .branches = calls,
		    .branch_count = 1);
	assert_text(
		decode_fake(&fake, STACKS | SHOW_BRANCHES),
		"p+0x205 p+0x100 p+0x101 complete\nk:[kernel.kallsyms]+0x0 p+0x200 p+0x100 complete\n");
	fake_sample(&fake, .time = 3, .pid = 7, .ip = 0x1205, .branches = calls,
		    .branch_count = 32);
	assert_text(decode_fake(&fake, SHOW_STOP), "complete\ncomplete\ntruncated\n");
}

static void a_branch_means_what_was_mapped_when_it_was_taken(void **state)
{
	(void)state;
	struct fake_branch taken = { .from = 0x1100, .to = KERNEL + 0x100000, .cycles = 1 };
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL | PERF_SAMPLE_BRANCH_STACK);
	add_machine(&fake);
	fake_sample(&fake, .time = 1, .pid = 7, .branches = &taken, .branch_count = 1);
	taken.mispredicted = true;
	fake_sample(&fake, .time = 2, .pid = 7, .branches = &taken, .branch_count = 1);
	fake_sample(&fake, .time = 3, .pid = 8, .branches = &taken, .branch_count = 1);
	fake_map(&fake, .time = 4, .pid = 7, .start = 0x1000, .path = "/bin/q");
	fake_sample(&fake, .time = 5, .pid = 7, .branches = &taken, .branch_count = 1);
	fake_map(&fake, .time = 6, .kernel = true, .start = taken.to, .path = "/lib/m.ko");
	fake_sample(&fake, .time = 7, .pid = 7, .branches = &taken, .branch_count = 1);
	assert_text(decode_fake(&fake, SHOW_BRANCHES),
		    "p+0x100>k:[kernel.kallsyms]+0x100000/1/2/0\n"
		    "p+0x100>k:[kernel.kallsyms]+0x100000/1/1/0\n"
		    "[unknown]+0x1100>k:[kernel.kallsyms]+0x100000/1/1/0\n"
		    "q+0x100>k:[kernel.kallsyms]+0x100000/1/1/0\n"
		    "q+0x100>k:[m]+0x0/1/1/0\n");
}

static void branches_stay_right_when_the_dictionary_is_emptied(void **state)
{
	(void)state;
	enum {
		ENDS = 520
	};
	AUTO_FAKE fake = { 0 };
	AUTO_BUFFER expected = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL | PERF_SAMPLE_BRANCH_STACK);
	add_machine(&fake);
	struct fake_branch taken[ENDS];
	for (unsigned from = 0; from < ENDS; from++) {
		for (unsigned to = 0; to < ENDS; to++) {
			/* Every sample starts with one branch, which is therefore cached. */
			unsigned source = to ? from : 0;
			taken[to] =
				(struct fake_branch){ .from = 0x1000 + source, .to = 0x1000 + to };
			buffer_printf(&expected, "p+0x%x>p+0x%x/0/2/0%c", source, to,
				      to + 1 < ENDS ? ' ' : '\n');
		}
		fake_sample(&fake, .time = 1 + from, .pid = 7, .ip = 0x1000 + from,
			    .branches = taken, .branch_count = ENDS);
	}
	assert_text(decode_fake(&fake, SHOW_BRANCHES), buffer_text(&expected));
}

static void add_deferring_sample(struct fake *fake, uint64_t time, uint32_t tid, uint64_t cookie)
{
	fake_sample(fake, .time = time, .pid = 7, .tid = tid, .ip = KERNEL, IN_KERNEL,
		    .chain = WORDS(PERF_CONTEXT_KERNEL, KERNEL, FAKE_CONTEXT_DEFERRED, cookie));
}

static void add_rounds(struct fake *fake, uint64_t time)
{
	for (int i = 0; i < 3; i++) {
		fake_sample(fake, .time = time + i, .pid = 7, .tid = 9, .ip = 0x1000);
		fake_round(fake);
	}
}

static void deferred_user_frames_join_their_samples_in_time_order(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = CHAINS);
	add_machine(&fake);
	add_deferring_sample(&fake, 1, 7, 50);
	add_deferring_sample(&fake, 2, 8, 50);
	add_deferring_sample(&fake, 3, 7, 50);
	add_rounds(&fake, 4);
	fake_record(&fake, FAKE_CALLCHAIN_DEFERRED, 0, 10, 8, WORDS(50, 1, 0x1008));
	fake_record(&fake, FAKE_CALLCHAIN_DEFERRED, 0, 11, 7, WORDS(50, 2, 0x1007, 0x1070));
	const char *expected = "1 k:[kernel.kallsyms]+0x0 p+0x7 p+0x70^ complete\n"
			       "2 k:[kernel.kallsyms]+0x0 p+0x8 complete\n"
			       "3 k:[kernel.kallsyms]+0x0 p+0x7 p+0x70^ complete\n"
			       "4 p+0x0 none\n5 p+0x0 none\n6 p+0x0 none\n";
	AUTO_BUFFER piped = fake_pipe(&fake);
	assert_text(decode_fake(&fake, SHOW_TIME | STACKS), expected);
	assert_text(decode_bytes(&piped, SHOW_TIME | STACKS | THROUGH_PIPE), expected);
}

static void a_long_sleep_delays_only_its_own_sample(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = CHAINS);
	add_machine(&fake);
	add_deferring_sample(&fake, 1, 7, 50);
	add_deferring_sample(&fake, 2, 8, 51);
	add_rounds(&fake, 5000000000);
	fake_record(&fake, FAKE_CALLCHAIN_DEFERRED, 0, 6000000000, 7, WORDS(50, 1, 0x1007));
	assert_text(
		decode_fake(&fake, SHOW_TIME | STACKS),
		"5000000000 p+0x0 none\n5000000001 p+0x0 none\n5000000002 p+0x0 none\n"
		"1 k:[kernel.kallsyms]+0x0 p+0x7 complete\n"
		"2 k:[kernel.kallsyms]+0x0 truncated\n"
		"deferred 1 samples lack their user frames, which the kernel put off and never wrote\n");
	assert_text(decode_fake(&fake, SHOW_TIME | STACKS | NO_CALLERS),
		    "1 k:[kernel.kallsyms]+0x0 none\n2 k:[kernel.kallsyms]+0x0 none\n"
		    "5000000000 p+0x0 none\n5000000001 p+0x0 none\n5000000002 p+0x0 none\n");
}

static void no_callers_leaves_the_ip_and_the_branch_history(void **state)
{
	(void)state;
	const struct fake_branch taken = { .from = 0x1100, .to = 0x1200 };
	const uint64_t type = DWARF | PERF_SAMPLE_ID | PERF_SAMPLE_BRANCH_STACK;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = type, .user_registers = X86_64_MASK, .stack_size = 8);
	fake_event(&fake, .config = 1, .sample_type = type, .user_registers = X86_64_MASK,
		   .stack_size = 8, .branch_filter = PERF_SAMPLE_BRANCH_CALL_STACK);
	add_machine(&fake);
	for (uint32_t event = 0; event < 2; event++)
		fake_sample(&fake, .event = event, .time = 1 + event, .pid = 7, .ip = 0x1001,
			    .chain = WORDS(PERF_CONTEXT_USER, 0x1001, 0x1002), .abi = 2,
			    .stack = "bytes", .branches = &taken, .branch_count = 1);
	assert_text(decode_fake(&fake, STACKS | SHOW_USER | SHOW_BRANCHES | NO_CALLERS),
		    "p+0x1 none p+0x100>p+0x200/0/2/0\np+0x1 none\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_chain_starts_at_the_ip_and_has_no_markers),
		cmocka_unit_test(a_precise_ip_stands_in_for_the_start_of_the_chain),
		cmocka_unit_test(a_chain_at_the_depth_limit_is_truncated),
		cmocka_unit_test(stack_bytes_await_the_unwinder),
		cmocka_unit_test(the_architecture_is_that_of_the_thread),
		cmocka_unit_test(a_branch_call_stack_is_a_stack),
		cmocka_unit_test(a_branch_means_what_was_mapped_when_it_was_taken),
		cmocka_unit_test(branches_stay_right_when_the_dictionary_is_emptied),
		cmocka_unit_test(deferred_user_frames_join_their_samples_in_time_order),
		cmocka_unit_test(a_long_sleep_delays_only_its_own_sample),
		cmocka_unit_test(no_callers_leaves_the_ip_and_the_branch_history),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
