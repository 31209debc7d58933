/* Time order, threads, address spaces and the identity of modules. */
#include <inttypes.h>
#include <sys/mman.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "common/base/hash.h"
#include "tests/support/decoding.h"
#include "tests/support/fake_machine.h"

#define MODULES 0xffffffffc0000000
#define PLACES (SHOW_COMM | SHOW_STACK)
#define ID_OF(byte)                                                                                \
#byte #byte #byte #byte #byte #byte #byte #byte #byte #byte #byte #byte #byte #byte #byte #byte

static struct fake plain_recording(void)
{
	struct fake fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL | PERF_SAMPLE_CALLCHAIN);
	return fake;
}

static void a_record_may_come_one_round_late(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	fake_sample(&fake, .time = 30, .pid = 7, .period = 1);
	fake_round(&fake);
	fake_comm(&fake, 10, 7, 7, "late");
	fake_sample(&fake, .time = 30, .pid = 7, .period = 2);
	fake_sample(&fake, .time = 50, .pid = 7, .period = 4);
	fake_round(&fake);
	fake_sample(&fake, .time = 40, .pid = 7, .period = 3);
	fake_round(&fake);
	assert_text(decode_fake(&fake, SHOW_COMM | SHOW_PERIOD),
		    "late 1\nlate 2\nlate 3\nlate 4\n");
}

static void without_times_on_maps_the_file_gives_the_order(void **state)
{
	(void)state;
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL, .untimed_maps = true);
	fake_comm(&fake, 0, 7, 7, "first");
	fake_sample(&fake, .time = 1, .pid = 7);
	fake_comm(&fake, 0, 7, 7, "second");
	fake_sample(&fake, .time = 2, .pid = 7);
	assert_text(decode_fake(&fake, SHOW_TIME | SHOW_COMM), "1 first\n2 second\n");
}

static void a_long_file_without_rounds_is_sorted_too(void **state)
{
	(void)state;
	enum {
		COUNT = 700000,
		RUN = 1000
	};
	AUTO_FAKE fake = { 0 };
	AUTO_BUFFER times = { 0 };
	fake_event(&fake, .sample_type = PERF_SAMPLE_TIME);
	/* Two processors take turns, and one straggler comes last. */
	for (int i = 0; i < COUNT; i++) {
		int time = 1 + i / (2 * RUN) * 2 * RUN + i % RUN * 2 + i / RUN % 2;
		if (time != COUNT * 9 / 10)
			fake_sample(&fake, .time = time);
		buffer_printf(&times, "%d\n", 1 + i);
	}
	fake_sample(&fake, .time = COUNT * 9 / 10);
	AUTO_FREE char *text = decode_fake(&fake, SHOW_TIME);
	assert_true(!strcmp(text, buffer_text(&times)));
}

static void names_belong_to_threads_and_maps_to_processes(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	fake_exec(&fake, 1, 7, "parent");
	fake_map(&fake, .time = 2, .pid = 7, .start = 0x1000, .path = "/a");
	fake_fork(&fake, 3, 7, 7, 8);
	fake_fork(&fake, 4, 7, 9, 9);
	fake_comm(&fake, 5, 7, 8, "thread");
	fake_map(&fake, .time = 6, .pid = 7, .start = 0x1000, .path = "/b");
	fake_sample(&fake, .time = 7, .pid = 7, .ip = 0x1001);
	fake_sample(&fake, .time = 8, .pid = 7, .tid = 8, .ip = 0x1001);
	fake_sample(&fake, .time = 9, .pid = 9, .ip = 0x1001);
	fake_sample(&fake, .time = 10, .pid = 7, .tid = 11, .ip = 0x1001);
	fake_sample(&fake, .time = 11, .pid = 0, .ip = 0x1001);
	assert_text(
		decode_fake(&fake, PLACES),
		"parent b+0x1\nthread b+0x1\nparent a+0x1\n:11 b+0x1\nswapper [unknown]+0x1001\n");
}

static void a_process_that_already_existed_inherits_no_maps(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	fake_map(&fake, .pid = 7, .start = 0x1000, .path = "/a");
	fake_fork(&fake, 0, 7, 9, 9);
	fake_sample(&fake, .time = 1, .pid = 9, .ip = 0x1001);
	assert_text(decode_fake(&fake, SHOW_STACK), "[unknown]+0x1001\n");
}

static void exec_drops_the_old_maps_once_the_new_program_runs(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	fake_map(&fake, .pid = 7, .start = 0x1000, .path = "/old");
	fake_exec(&fake, 1, 7, "new");
	fake_map(&fake, .time = 2, .pid = 7, .start = 0x5000, .path = "/new");
	fake_sample(&fake, .time = 3, .pid = 7, .ip = KERNEL, IN_KERNEL,
		    .chain = WORDS(PERF_CONTEXT_USER, 0x1001));
	fake_sample(&fake, .time = 4, .pid = 7, .ip = 0x5001,
		    .chain = WORDS(PERF_CONTEXT_USER, 0x5001, 0x1001));
	assert_text(
		decode_fake(&fake, PLACES),
		"new k:[kernel.kallsyms]+0xffffffff81000000 old+0x1\nnew new+0x1 [unknown]+0x1001^\n");
}

static void samples_may_follow_an_exit_and_ids_are_reused(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	fake_exec(&fake, 1, 7, "first");
	fake_map(&fake, .time = 2, .pid = 7, .start = 0x1000, .path = "/a");
	fake_exit(&fake, 3, 7, 7);
	fake_sample(&fake, .time = 4, .pid = 7, .ip = 0x1001);
	fake_comm(&fake, 5, 2, 2, "shell");
	fake_fork(&fake, 6, 2, 7, 7);
	fake_sample(&fake, .time = 7, .pid = 7, .ip = 0x1001);
	assert_text(decode_fake(&fake, PLACES), "first a+0x1\nshell [unknown]+0x1001\n");
}

static void a_map_cuts_what_it_overlaps(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	fake_map(&fake, .pid = 7, .start = 0x1000, .size = 0x4000, .offset = 0x10000,
		 .path = "/wide");
	fake_map(&fake, .pid = 7, .start = 0x2000, .path = "/narrow");
	fake_map(&fake, .pid = 7, .start = 0x3000, .data = true, .path = "//anon");
	for (uint64_t page = 1; page <= 4; page++)
		fake_sample(&fake, .time = page, .pid = 7, .ip = page << 12);
	assert_text(decode_fake(&fake, SHOW_STACK),
		    "wide+0x10000\nnarrow+0x0\n[unknown]+0x3000\nwide+0x13000\n");
}

/* Against a plain table of which file each process has at each page. */
static void forks_and_maps_in_any_order(void **state)
{
	(void)state;
	enum {
		PROCESSES = 6,
		PAGES = 200
	};
	uint16_t files[PROCESSES][PAGES] = { 0 };
	AUTO_FAKE fake = { 0 };
	AUTO_BUFFER expected = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL | PERF_SAMPLE_REGS_USER, .user_registers = 1);
	for (uint64_t time = 1; time < 60000; time++) {
		uint64_t random = hash_pair(time, 1), action = random % 100,
			 page = random / 100 % (PAGES - 2);
		uint32_t pid = (random >> 32) % PROCESSES, other = (random >> 48) % PROCESSES;
		if (action < 3 && other != pid) {
			fake_fork(&fake, time, 1 + other, 1 + pid, 1 + pid);
			memcpy(files[pid], files[other], sizeof(files[pid]));
		} else if (action < 40) {
			uint16_t file = action < 10 ? 0 : time;
			AUTO_FREE char *path = file ? xasprintf("/%d", file) : xstrdup("//anon");
			fake_map(&fake, .time = time, .pid = 1 + pid, .start = page << 12,
				 .offset = page << 12, .size = (1 + other % 3) << 12, .path = path,
				 .data = !file);
			for (uint32_t i = 0; i <= other % 3; i++)
				files[pid][page + i] = file;
		} else {
			fake_sample(&fake, .time = time, .pid = 1 + pid, .ip = page << 12,
				    .abi = action == 99);
			if (files[pid][page])
				buffer_printf(&expected, "%d+0x%" PRIx64 "\n", files[pid][page],
					      page << 12);
			else
				buffer_printf(&expected, "[unknown]+0x%" PRIx64 "\n", page << 12);
		}
	}
	AUTO_FREE char *text = decode_fake(&fake, SHOW_STACK);
	assert_true(!strcmp(text, buffer_text(&expected)));
}

static void fifty_thousand_short_processes(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	AUTO_BUFFER expected = { 0 };
	fake_comm(&fake, 0, 2, 2, "make");
	fake_map(&fake, .pid = 2, .start = 0x1000, .path = "/make");
	fake_fork(&fake, 1, 2, 2, 3);
	fake_exit(&fake, 2, 2, 2);
	for (uint32_t i = 0; i < 50000; i++) {
		uint32_t pid = 10 + i % 30000;
		uint64_t time = 10 + 10 * i;
		fake_fork(&fake, time, 2, pid, pid);
		fake_sample(&fake, .time = time + 1, .pid = pid, .ip = 0x1001);
		fake_exec(&fake, time + 2, pid, "cc");
		fake_map(&fake, .time = time + 3, .pid = pid, .start = (uint64_t)i << 12,
			 .path = "/cc");
		fake_exit(&fake, time + 4, pid, pid);
		fake_sample(&fake, .time = time + 5, .pid = pid, .ip = (uint64_t)i << 12);
		buffer_add_text(&expected, "make+0x1\ncc+0x0\n");
		if (i % 100 == 0)
			fake_round(&fake);
	}
	AUTO_FREE char *text = decode_fake(&fake, SHOW_STACK);
	assert_true(!strcmp(text, buffer_text(&expected)));
}

static void frames_stay_right_when_the_dictionary_forgets_them(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	AUTO_BUFFER expected = { 0 };
	fake_map(&fake, .pid = 7, .start = 0x1000, .size = 1 << 20, .path = "/p");
	for (uint64_t i = 1; i < 280000; i++) {
		fake_sample(&fake, .time = i, .pid = 7, .ip = 0x1000 + i,
			    .chain = WORDS(PERF_CONTEXT_USER, 0x1000 + i, 0x1001));
		buffer_printf(&expected, "p+0x%" PRIx64 " p+0x1^\n", i);
	}
	AUTO_FREE char *text = decode_fake(&fake, SHOW_STACK);
	assert_true(!strcmp(text, buffer_text(&expected)));
}

static void the_kernel_its_modules_and_bpf_programs(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	fake_put_text(&fake, &fake.features[FAKE_RELEASE], "6.1");
	fake_build_id(&fake, &fake.features[FAKE_BUILD_IDS], "[kernel.kallsyms]", 0x11);
	fake_build_id(&fake, &fake.features[FAKE_BUILD_IDS], "/lib/dm-mod.ko.xz", 0x22);
	fake_map(&fake, .kernel = true, .start = 0, .size = MODULES, .offset = KERNEL,
		 .path = "[kernel.kallsyms]_stext");
	fake_map(&fake, .kernel = true, .start = MODULES, .size = 0x9000,
		 .path = "/lib/dm-mod.ko.xz");
	fake_ksymbol(&fake, 2, MODULES + 0xa000, 0x100, "bpf_prog_1_filter");
	fake_ksymbol(&fake, 5, MODULES + 0xa000, 0x100, NULL);
	const uint64_t addresses[] = { KERNEL + 5, MODULES + 6, MODULES + 0xa007, 0x1000,
				       MODULES + 0xa007 };
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++)
		fake_sample(&fake, .time = 1 + i, .ip = addresses[i], IN_KERNEL);
	assert_text(
		decode_fake(&fake, SHOW_STACK),
		"k:[kernel.kallsyms]+0x5\nk:[dm_mod]+0x6\nk:bpf_prog_1_filter\nk:[unknown]+0x1000\nk:[kernel.kallsyms]+0x3f00a007\n");
	assert_text_has(decode_fake(&fake, SHOW_MODULE),
			"kernel path=[kernel.kallsyms] id=" ID_OF(
				11) " anchor=_stext release=6.1 base=ffffffff81000000\n"
				    "module path=/lib/dm-mod.ko.xz id=" ID_OF(
					    22) " release=6.1 base=ffffffffc0000000\n"
						"bpf base=ffffffffc000a000\n");
}

static void a_hidden_kernel_has_no_anchor(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	fake_map(&fake, .kernel = true, .size = UINT64_MAX, .path = "[kernel.kallsyms]_text");
	fake_map(&fake, .kernel = true, .size = UINT64_MAX, .path = "[ext4]");
	fake_sample(&fake, .time = 1, .ip = KERNEL, IN_KERNEL);
	assert_text(decode_fake(&fake, SHOW_STACK | SHOW_MODULE),
		    "k:[kernel.kallsyms]+0xffffffff81000000 kernel path=[kernel.kallsyms]\n");
}

static void run_from_one_path(struct fake *fake, uint32_t pid, uint64_t inode, uint64_t generation)
{
	fake_map(fake, .time = 2 * pid, .pid = pid, .start = 0x1000, .path = "/p", .inode = inode,
		 .generation = generation);
	fake_sample(fake, .time = 2 * pid + 1, .pid = pid, .ip = 0x1000);
}

static void a_listed_build_id_belongs_to_the_last_file_at_its_path(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	run_from_one_path(&fake, 3, 5, 2);
	run_from_one_path(&fake, 1, 4, 1);
	run_from_one_path(&fake, 2, 5, 1);
	fake_build_id(&fake, &fake.features[FAKE_BUILD_IDS], "/p", 0x33);
	assert_text_has(decode_fake(&fake, 0), "ambiguous 0 several files were mapped from /p");
	/* perf lists the path once for each file, with the id of the one that is there at the end.
	 */
	fake_build_id(&fake, &fake.features[FAKE_BUILD_IDS], "/p", 0x33);
	assert_text(decode_fake(&fake, SHOW_MODULE),
		    "file path=/p inode=8:1:4:1\nfile path=/p inode=8:1:5:1\n"
		    "file path=/p id=" ID_OF(33) " inode=8:1:5:2\n");
	fake_build_id(&fake, &fake.features[FAKE_BUILD_IDS], "/p", 0x44);
	assert_text_has(decode_fake(&fake, SHOW_MODULE), "file path=/p inode=8:1:5:2\nambiguous");
}

static void a_build_id_in_the_map_wins(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	fake_build_id(&fake, &fake.features[FAKE_BUILD_IDS], "/p", 0x33);
	fake_map(&fake, .pid = 7, .start = 0x1000, .path = "/p", .build_id = 0x55);
	fake_sample(&fake, .time = 1, .pid = 7, .ip = 0x1000);
	assert_text(decode_fake(&fake, SHOW_MODULE), "file path=/p id=" ID_OF(55) "\n");
}

static void a_pipe_may_give_a_build_id_after_the_map(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	fake_map(&fake, .kernel = true, .path = "[kernel.kallsyms]");
	fake_map(&fake, .pid = 7, .start = 0x1000, .path = "/p");
	fake_build_id(&fake, &fake.data, "/p", 0x66);
	fake_build_id(&fake, &fake.data, "[kernel.kallsyms]", 0x77);
	fake_sample(&fake, .time = 1, .pid = 7, .ip = 0x1000);
	fake_sample(&fake, .time = 2, .pid = 7, .ip = KERNEL, IN_KERNEL);
	AUTO_BUFFER piped = fake_pipe(&fake);
	assert_text(
		decode_bytes(&piped, SHOW_MODULE),
		"file path=/p id=" ID_OF(66) "\nkernel path=[kernel.kallsyms] id=" ID_OF(77) "\n");
}

static void a_32_bit_process_has_its_own_vdso(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	fake_put_text(&fake, &fake.features[FAKE_ARCH], "x86_64");
	fake_build_id(&fake, &fake.features[FAKE_BUILD_IDS], "[vdso]", 0x64);
	fake_build_id(&fake, &fake.features[FAKE_BUILD_IDS], "[vdso32]", 0x32);
	const uint64_t starts[] = { 0x7ffff7fc1000, 0xf7fc1000 };
	for (uint32_t i = 0; i < 2; i++) {
		fake_map(&fake, .pid = 7 + i, .start = starts[i], .offset = starts[i],
			 .path = "[vdso]");
		fake_sample(&fake, .time = 1 + i, .pid = 7 + i, .ip = starts[i] + 8);
	}
	assert_text(decode_fake(&fake, SHOW_STACK | SHOW_MODULE),
		    "[vdso]+0x8 vdso path=[vdso] id=" ID_OF(
			    64) "\n[vdso]+0x8 vdso path=[vdso32] id=" ID_OF(32) "\n");
}

static void executable_memory_without_a_file_is_jit_code(void **state)
{
	(void)state;
	for (int monotonic = 0; monotonic < 2; monotonic++) {
		AUTO_FAKE fake = { 0 };
		fake_event(&fake, .sample_type = FAKE_USUAL, .monotonic = monotonic);
		fake_map(&fake, .pid = 7, .start = 0x1000, .offset = 0x55000, .path = "//anon");
		fake_map(&fake, .pid = 7, .start = 0x2000, .path = "/memfd:code (deleted)");
		fake_sample(&fake, .time = 1, .pid = 7, .ip = 0x1001);
		fake_sample(&fake, .time = 2, .pid = 7, .ip = 0x2001);
		fake_map(&fake, .time = 3, .pid = 7, .start = 0x9000, .path = "/run/jit-7.dump");
		fake_sample(&fake, .time = 4, .pid = 7, .ip = 0x1001);
		assert_text(decode_fake(&fake, SHOW_STACK | SHOW_MODULE | NO_NOTES),
			    "[JIT] tid 7+0x1001 jit path=//anon pid=7\n"
			    "memfd:code (deleted)+0x2001 jit path=/memfd:code (deleted) pid=7\n"
			    "[JIT] tid 7+0x1001 jit path=/run/jit-7.dump pid=7\n");
		AUTO_FREE char *notes = decode_fake(&fake, 0);
		assert_int_equal(strstr(notes, "-k mono") == NULL, monotonic);
	}
}

static void add_packed_symbols(struct fake *fake, const char *path, uint32_t kind, uint64_t start,
			       const char *name)
{
	struct buffer *to = &fake->features[FAKE_SIMPLEPERF_FILES];
	fake_put(fake, to, strlen(path) + strlen(name) + 38, 4);
	buffer_add(to, path, strlen(path) + 1);
	fake_put(fake, to, kind, 4);
	fake_put(fake, to, 0x5000, 8);
	fake_put(fake, to, 1, 4);
	fake_put(fake, to, start, 8);
	fake_put(fake, to, 0x10, 4);
	buffer_add(to, name, strlen(name) + 1);
	fake_put(fake, to, 0x4000, 8);
}

static void simpleperf_names_its_events_and_frames(void **state)
{
	(void)state;
	static const char meta[] = "event_type_info\0cpu-cycles,0,0\ninstructions,0,1";
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = FAKE_USUAL | PERF_SAMPLE_CALLCHAIN);
	buffer_add(&fake.features[FAKE_SIMPLEPERF_META], meta, sizeof(meta));
	add_packed_symbols(&fake, "/lib.so", 2, 0x5020, "native");
	add_packed_symbols(&fake, "jit_cache:0-9", 2, 0x9020, "Compiled.run");
	add_packed_symbols(&fake, "[kernel.kallsyms]", 0, KERNEL, "schedule");
	fake_map(&fake, .pid = 7, .start = 0x1000, .offset = 0x4000, .path = "/lib.so");
	fake_map(&fake, .pid = 7, .start = 0x9000, .protection = PROT_EXEC | 0x4000,
		 .path = "jit_cache:0-9");
	/* One of its own records, whose size of 65,552 needs both halves of the header. */
	fake_record(&fake, 32769, 1, 0, 0, WORDS(0));
	memset(buffer_room(&fake.data, 1 << 16), 9, 1 << 16);
	fake.data.size += 1 << 16;
	fake_sample(&fake, .time = 1, .pid = 7, .ip = KERNEL, IN_KERNEL,
		    .chain = WORDS(PERF_CONTEXT_USER, 0x1020, 0x1030, 0x1031, 0x9021));
	assert_text(decode_fake(&fake, SHOW_EVENT | SHOW_STACK),
		    "cpu-cycles k:schedule native native^ lib.so+0x4031^ Compiled.run^\n");
}

static void newer_simpleperf_symbols_are_protocol_buffers(void **state)
{
	(void)state;
	static const char message[] =
		"\x0a\x07/lib.so\x10\x02\x18\x80\xa0\x01"
		"\x22\x0c\x08\xa0\xa0\x01\x10\x10\x1a\x04main\x32\x04\x08\x80\x80\x01";
	AUTO_FAKE fake = plain_recording();
	fake_put(&fake, &fake.features[FAKE_SIMPLEPERF_FILES2], strlen(message), 4);
	buffer_add_text(&fake.features[FAKE_SIMPLEPERF_FILES2], message);
	fake_map(&fake, .pid = 7, .start = 0x1000, .offset = 0x4000, .path = "/lib.so");
	fake_sample(&fake, .time = 1, .pid = 7, .ip = 0x102f);
	fake_sample(&fake, .time = 2, .pid = 7, .ip = 0x101f);
	assert_text(decode_fake(&fake, SHOW_STACK), "main\nlib.so+0x401f\n");
}

static void maps_that_perf_inject_renamed_keep_their_kinds(void **state)
{
	(void)state;
	AUTO_FAKE fake = plain_recording();
	fake_map(&fake, .kernel = true, .start = 0xffffffff81000000, .size = 0x9000,
		 .path = "[kernel.kallsyms]", .build_id = 0x11, .empty_build_id = true);
	fake_map(&fake, .pid = 7, .start = 0x7f0000001000, .size = 0x1000,
		 .path = "/tmp/perf-7.map");
	fake_map(&fake, .pid = 7, .start = 0x7f0000005000, .size = 0x1000,
		 .path = "/tmp/perf-vdso.so-Ab12Cd");
	fake_sample(&fake, .time = 1, .pid = 7, .mode = PERF_RECORD_MISC_KERNEL,
		    .ip = 0xffffffff81000010);
	fake_sample(&fake, .time = 2, .pid = 7, .ip = 0x7f0000001010);
	fake_sample(&fake, .time = 3, .pid = 7, .ip = 0x7f0000005010);
	assert_text(decode_fake(&fake, SHOW_STACK | NO_NOTES),
		    "k:[kernel.kallsyms]+0x10\n[JIT] tid 7+0x7f0000001010\n[vdso]+0x10\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_record_may_come_one_round_late),
		cmocka_unit_test(maps_that_perf_inject_renamed_keep_their_kinds),
		cmocka_unit_test(without_times_on_maps_the_file_gives_the_order),
		cmocka_unit_test(a_long_file_without_rounds_is_sorted_too),
		cmocka_unit_test(names_belong_to_threads_and_maps_to_processes),
		cmocka_unit_test(a_process_that_already_existed_inherits_no_maps),
		cmocka_unit_test(exec_drops_the_old_maps_once_the_new_program_runs),
		cmocka_unit_test(samples_may_follow_an_exit_and_ids_are_reused),
		cmocka_unit_test(a_map_cuts_what_it_overlaps),
		cmocka_unit_test(forks_and_maps_in_any_order),
		cmocka_unit_test(fifty_thousand_short_processes),
		cmocka_unit_test(frames_stay_right_when_the_dictionary_forgets_them),
		cmocka_unit_test(the_kernel_its_modules_and_bpf_programs),
		cmocka_unit_test(a_hidden_kernel_has_no_anchor),
		cmocka_unit_test(a_listed_build_id_belongs_to_the_last_file_at_its_path),
		cmocka_unit_test(a_build_id_in_the_map_wins),
		cmocka_unit_test(a_pipe_may_give_a_build_id_after_the_map),
		cmocka_unit_test(a_32_bit_process_has_its_own_vdso),
		cmocka_unit_test(executable_memory_without_a_file_is_jit_code),
		cmocka_unit_test(simpleperf_names_its_events_and_frames),
		cmocka_unit_test(newer_simpleperf_symbols_are_protocol_buffers),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
