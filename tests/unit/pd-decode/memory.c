/* The labels that pd-decode makes of data addresses, their sources and weights, and of cgroups. */
#include "tests/support/unit.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "cmd/pd-decode/decoder.h"
#include "tests/support/decoding.h"
#include "tests/support/fake_machine.h"
#include "tests/support/fake_tracing.h"
#include "tests/support/streams.h"

#define WITH_ADDRESS (FAKE_USUAL | PERF_SAMPLE_ADDR)
#define WITH_SOURCE (FAKE_USUAL | PERF_SAMPLE_DATA_SRC)

/* A line a sample: its labels, with quotes round strings, then its data place and any damage. */
static char *labels_of_bytes(const struct buffer *bytes)
{
	AUTO(memory_file) *file = memory_file_new(bytes->bytes, bytes->size);
	struct error err = { 0 };
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(recording) *recording =
		recording_open(file->path, (struct wait_hook){ 0 }, false, &err);
	assert_non_null(recording);
	AUTO(decoder) *decoder = decoder_new(recording, dict, (struct decoder_options){ 0 });
	struct buffer text = { 0 };
	for (const struct sample *sample; (sample = decoder_next(decoder, &err));) {
		struct labels labels = sample->labels;
		const char *space = "";
		for (struct label label; labels_next(&labels, &label); space = " ")
			buffer_printf(&text, label.is_number ? "%s%s=%s" : "%s%s='%s'", space,
				      label.name, label.value);
		if (sample->has & SAMPLE_HAS_DATA_PLACE)
			buffer_printf(&text, " %s+%" PRIx64,
				      dictionary_module_name(dict, sample->data_module),
				      sample->data_offset);
		buffer_add_char(&text, '\n');
	}
	assert_string_equal(err.message, "");
	if (recording->damage.faults)
		buffer_add_text(&text, "damage\n");
	return buffer_text(&text);
}

static char *labels_of(struct fake *fake)
{
	AUTO_BUFFER bytes = fake_file(fake);
	return labels_of_bytes(&bytes);
}

/* What has no time happens in the order in which it is told. */
static void map(struct fake *fake, uint64_t start, uint64_t end, uint64_t offset,
		const char *rights, const char *path)
{
	const bool executable = strchr(rights, 'x');
	fake_map(fake, .pid = 7, .start = start, .size = end - start, .offset = offset,
		 .path = path, .data = !executable,
		 .protection = PROT_READ | (executable ? PROT_EXEC : 0) |
			       (strchr(rights, 'w') ? PROT_WRITE : 0));
}

static void anonymous(struct fake *fake, uint64_t start, uint64_t end)
{
	map(fake, start, end, start, "rw", "//anon");
}

static void touch(struct fake *fake, struct words addresses)
{
	for (size_t i = 0; i < addresses.count; i++)
		fake_sample(fake, .pid = 7, .address = addresses.items[i]);
}

/* As ld.so loads a small library that lld has linked: every segment starts in the file's first
 * page.
 */
static void load(struct fake *fake, uint64_t at, const char *path)
{
	map(fake, at, at + 0x8000, 0, "r", path);
	map(fake, at + 0x1000, at + 0x2000, 0, "rx", path);
	map(fake, at + 0x2000, at + 0x3000, 0, "rw", path);
	map(fake, at + 0x3000, at + 0x4000, 0, "rw", path);
}

TEST(addresses_are_told_by_what_holds_them)
{
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		AUTO_FAKE fake = { .big_endian = big_endian };
		fake_event(&fake, .sample_type = WITH_ADDRESS);
		add_machine(&fake);
		map(&fake, 0x10000, 0x20000, 0x10000, "rw", "[heap]");
		anonymous(&fake, 0x20000, 0x30000);
		map(&fake, 0x30000, 0x40000, 0, "r", "/var/table.db");
		map(&fake, 0x40000, 0x50000, 0, "rw", "/memfd:pool (deleted)");
		map(&fake, 0x50000, 0x60000, 0, "rw", "[anon:arena]");
		map(&fake, 0x60000, 0x70000, 0, "rwx", "//anon");
		map(&fake, 0x70000, 0x71000, 0, "r", "[vvar]");
		map(&fake, 0x7000000, 0x7010000, 0, "rw", "[stack]");
		touch(&fake, WORDS(0, 0x1ffff, 0x20000, 0x30010, 0x40000, 0x50000, 0x60000, 0x70000,
				   0x71000, 0x7000010, 0x6fff000, 0x7010000, KERNEL + 0x2000010,
				   0xffff888000000000));
		fake_sample(&fake, .pid = 7, IN_KERNEL, .ip = KERNEL, .address = 0x10000);
		fake_sample(&fake, .pid = 7, .mode = PERF_RECORD_MISC_GUEST_USER,
			    .address = 0x10000);
		assert_text(labels_of(&fake),
			    "\ndata_dso='[heap]'\ndata_dso='[anon]'\ndata_dso='table.db'\n"
			    "data_dso='memfd:pool (deleted)'\ndata_dso='[anon:arena]'\n"
			    "data_dso='[JIT] tid 7'\ndata_dso='[vvar]'\ndata_dso='[unknown]'\n"
			    "data_dso='[stack]'\ndata_dso='[stack]'\ndata_dso='[unknown]'\n"
			    "data_dso='[kernel.kallsyms]' [kernel.kallsyms]+2000010\n"
			    "data_dso='[kernel.kallsyms]'\ndata_dso='[heap]'\n\n");
	}
}

TEST(a_library_has_its_bss_and_no_more)
{
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = WITH_ADDRESS);
	load(&fake, 0x100000, "/a.so");
	anonymous(&fake, 0x104000, 0x10a000); /* joined to a neighbour */
	load(&fake, 0x200000, "/b.so");
	map(&fake, 0x102000, 0x103000, 0, "r", "/a.so"); /* RELRO */
	touch(&fake, WORDS(0x100010, 0x102010, 0x103010, 0x107fff, 0x108000));
	anonymous(&fake, 0x104000, 0x10c000); /* and to another */
	touch(&fake, WORDS(0x104000, 0x10b000));
	anonymous(&fake, 0x105000, 0x108000); /* after dlclose() */
	touch(&fake, WORDS(0x105000));
	assert_text(labels_of(&fake),
		    "data_dso='a.so' a.so+10\ndata_dso='a.so' a.so+2010\n"
		    "data_dso='a.so' a.so+3010\ndata_dso='a.so' a.so+7fff\ndata_dso='[anon]'\n"
		    "data_dso='a.so' a.so+4000\ndata_dso='[anon]'\ndata_dso='[anon]'\n");
}

TEST(a_program_at_a_fixed_address_is_followed_by_its_bss_and_heap)
{
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = WITH_ADDRESS);
	fake_exec(&fake, 0, 7, "p");
	map(&fake, 0x400000, 0x402000, 0, "rx", "/p");
	map(&fake, 0x601000, 0x603000, 0x1000, "rw", "/p");
	anonymous(&fake, 0x603000, 0x700000);
	anonymous(&fake, 0x7f0000000000, 0x7f0000001000);
	anonymous(&fake, 0x1000000, 0x1021000);
	anonymous(&fake, 0x2000000, 0x2001000);
	touch(&fake,
	      WORDS(0x401000, 0x500000, 0x601010, 0x6ffff0, 0x7f0000000000, 0x1000000, 0x2000000));
	fake_fork(&fake, 1, 7, 8, 8);
	fake_exec(&fake, 2, 7, "q");
	fake_sample(&fake, .time = 3, .pid = 8, .address = 0x603000);
	fake_sample(&fake, .time = 4, .pid = 7, .address = 0x603000);
	assert_text(labels_of(&fake),
		    "data_dso='p' p+1000\ndata_dso='[unknown]'\ndata_dso='p' p+201010\n"
		    "data_dso='p' p+2ffff0\ndata_dso='[anon]'\ndata_dso='[heap]'\n"
		    "data_dso='[anon]'\ndata_dso='p' p+203000\ndata_dso='[unknown]'\n");
}

TEST(only_what_is_loaded_has_variables)
{
	AUTO_FAKE fake = { 0 };
	fake_event(&fake, .sample_type = WITH_ADDRESS);
	/* Read as data, and then loaded in the same place. */
	map(&fake, 0x100000, 0x120000, 0, "rw", "/a.so");
	anonymous(&fake, 0x120000, 0x121000);
	touch(&fake, WORDS(0x100010, 0x120000));
	load(&fake, 0x118000, "/a.so");
	touch(&fake, WORDS(0x11b010));
	/* Loaded again, a little higher. */
	load(&fake, 0x11a000, "/a.so");
	touch(&fake, WORDS(0x11d010));
	/* Its start is not in the recording. */
	map(&fake, 0x201000, 0x202000, 0x1000, "rx", "/b.so");
	map(&fake, 0x202000, 0x203000, 0x1000, "rw", "/b.so");
	touch(&fake, WORDS(0x202010));
	/* It has no .bss, and something else came to lie after it. */
	map(&fake, 0x300000, 0x301000, 0, "rx", "/c.so");
	map(&fake, 0x301000, 0x302000, 0, "rw", "/c.so");
	anonymous(&fake, 0x900000, 0x901000);
	anonymous(&fake, 0x302000, 0x303000);
	touch(&fake, WORDS(0x301010, 0x302000));
	assert_text(labels_of(&fake),
		    "data_dso='a.so'\ndata_dso='[anon]'\ndata_dso='a.so' a.so+3010\n"
		    "data_dso='a.so' a.so+3010\ndata_dso='b.so'\ndata_dso='c.so' c.so+1010\n"
		    "data_dso='[anon]'\n");
}

TEST(aarch64_addresses_lose_their_tags)
{
	AUTO_FAKE fake = { 0 };
	fake_put_text(&fake, &fake.features[FAKE_ARCH], "aarch64");
	fake_event(&fake, .sample_type = WITH_ADDRESS);
	add_machine(&fake);
	anonymous(&fake, 0x20000, 0x30000);
	touch(&fake, WORDS(0xb400000000020000, 0xf3ffffff81000010));
	assert_text(labels_of(&fake),
		    "data_dso='[anon]'\ndata_dso='[kernel.kallsyms]' [kernel.kallsyms]+10\n");
}

TEST(sources_are_put_into_words)
{
	const uint64_t unsaid = PERF_MEM_S(LOCK, NA);
	const uint64_t remote_ram = PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVLNUM, RAM) |
				    PERF_MEM_S(REMOTE, REMOTE) | (uint64_t)3 << 43;
	const struct {
		uint64_t word;
		const char *labels;
	} cases[] = {
		{ 0, "\n" },
		{ 0x1e05080021, "\n" },
		{ 0x11868100242,
		  "mem_op='Load' mem_level='LFB/MAB hit' mem_snoop='None' mem_tlb='L1 or L2 hit' mem_lock='No'\n" },
		{ PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, MISS) |
			  PERF_MEM_S(LVLNUM, NA) | PERF_MEM_S(LOCK, LOCKED),
		  "mem_op='Store' mem_level='L1 miss' mem_lock='Yes'\n" },
		{ unsaid | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, REM_CCE2) |
			  PERF_MEM_S(SNOOP, HITM),
		  "mem_level='Remote Cache (2 hops) hit' mem_snoop='HitM'\n" },
		{ unsaid | remote_ram | PERF_MEM_S(LVL, REM_RAM1) | PERF_MEM_S(SNOOPX, FWD),
		  "mem_level='Remote RAM (other socket) hit' mem_snoop='Fwd'\n" },
		{ unsaid | PERF_MEM_S(OP, PFETCH) | PERF_MEM_S(TLB, WK) | PERF_MEM_S(TLB, MISS),
		  "mem_op='Prefetch' mem_tlb='Walker miss'\n" },
	};
	for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++) {
		AUTO_FAKE fake = { .big_endian = i % 2 };
		fake_event(&fake, .sample_type = WITH_SOURCE);
		fake_sample(&fake, .pid = 7, .data_source = cases[i / 2].word);
		assert_text(labels_of(&fake), cases[i / 2].labels);
	}
}

TEST(weights_and_pages_are_numbers_where_they_are_known)
{
	const uint64_t pages =
		PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE;
	const uint64_t types[] = { PERF_SAMPLE_WEIGHT, PERF_SAMPLE_WEIGHT_STRUCT | pages,
				   PERF_SAMPLE_WEIGHT | PERF_SAMPLE_TRANSACTION };
	for (int big_endian = 0; big_endian < 2; big_endian++) {
		AUTO_FAKE fake = { .big_endian = big_endian };
		for (size_t i = 0; i < ARRAY_SIZE(types); i++)
			fake_event(&fake, .sample_type = FAKE_USUAL | PERF_SAMPLE_ID | types[i]);
		for (uint32_t event = 0; event < ARRAY_SIZE(types); event++)
			fake_sample(&fake, .event = event, .pid = 7, .weight = 0x010100000001,
				    .physical_address = 0xabc000, .data_page_size = 2 << 20,
				    .code_page_size = 4096);
		fake_sample(&fake, .pid = 7);
		/* The structure's upper half is 0x5a5a5a5a, and the bits given here. */
		assert_text(
			labels_of(&fake),
			"mem_latency=1103806595073\n"
			"mem_latency=1 ins_latency=23387 phys_addr=0xabc000 data_page_size=2097152 "
			"code_page_size=4096\n\n\n");
	}
}

/* The path is one word, which is its zero byte too unless it has eight others. */
static void add_cgroup(struct fake *fake, uint64_t id, const char *path)
{
	uint64_t word = 0;
	memcpy(&word, path, strlen(path));
	fake_record(fake, PERF_RECORD_CGROUP, 0, 0, 7,
		    WORDS(id, fake->big_endian ? be64toh(word) : le64toh(word)));
}

TEST(cgroups_have_their_paths)
{
	for (int variant = 0; variant < 4; variant++) {
		AUTO_FAKE fake = { .big_endian = variant & 1 };
		fake_event(&fake, .sample_type = FAKE_USUAL | PERF_SAMPLE_CGROUP,
			   .untimed_maps = true);
		add_cgroup(&fake, 1, "/");
		add_cgroup(&fake, 0x100000001, "/web/a");
		add_cgroup(&fake, 5, "/unended");
		const uint64_t ids[] = { 0x100000001, 1, 5, 0 };
		for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
			fake_sample(&fake, .pid = 7, .cgroup = ids[i]);
		AUTO_BUFFER bytes = variant & 2 ? fake_pipe(&fake) : fake_file(&fake);
		assert_text(labels_of_bytes(&bytes),
			    "cgroup='/web/a'\ncgroup='/'\ncgroup=':5'\n\ndamage\n");
	}
}

TEST(a_tracepoint_field_keeps_its_name)
{
	AUTO_FAKE fake = { 0 };
	fake_format(&fake, .system = "s", .name = "e", .id = 5,
		    .fields = FAKE_FIELD("int cgroup", 8, 4, 1));
	fake_event(&fake, .type = PERF_TYPE_TRACEPOINT, .config = 5,
		   .sample_type = FAKE_USUAL | PERF_SAMPLE_RAW | PERF_SAMPLE_CGROUP |
				  PERF_SAMPLE_CODE_PAGE_SIZE);
	AUTO_BUFFER raw = fake_raw(&fake, 5, 7);
	fake_put(&fake, &raw, 42, 4);
	fake_sample(&fake, .pid = 7, .raw = raw.bytes, .raw_size = raw.size, .cgroup = 1,
		    .code_page_size = 4096);
	assert_text(labels_of(&fake), "cgroup=42 code_page_size=4096\n");
}

static char *labels_with_stack_copies(const char *options, uint64_t more_fields)
{
	AUTO_FAKE fake = { 0 };
	AUTO_FREE char *command = xasprintf("/bin/perf record %s", options);
	fake_put(&fake, &fake.features[FEATURE_COMMAND_LINE], 1, 4);
	fake_put_text(&fake, &fake.features[FEATURE_COMMAND_LINE], command);
	fake_event(&fake, .sample_type = WITH_ADDRESS | WITH_SOURCE | PERF_SAMPLE_STACK_USER |
					 more_fields);
	anonymous(&fake, 0x20000, 0x30000);
	fake_sample(&fake, .pid = 7, .address = 0x20000,
		    .data_source = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LOCK, NA));
	return labels_of(&fake);
}

TEST(dwarf_stacks_bring_addresses_that_nobody_asked_for)
{
	const char *const unasked[] = { "--call-graph dwarf ls", "--call-graph dwarf ls -d",
					"--call-graph=dwarf -q ls -d", "-odir -a -- -d" };
	const char *const asked[] = { "-d --call-graph dwarf ls", "--call-graph dwarf -e x -qad",
				      "-c 1 -o - --data ls" };
	const char *const labels = "data_dso='[anon]' mem_op='Load'\n";
	for (size_t i = 0; i < ARRAY_SIZE(unasked); i++)
		assert_text(labels_with_stack_copies(unasked[i], 0), "\n");
	for (size_t i = 0; i < ARRAY_SIZE(asked); i++)
		assert_text(labels_with_stack_copies(asked[i], 0), labels);
	assert_text(labels_with_stack_copies("", PERF_SAMPLE_WEIGHT), labels);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_are_told_by_what_holds_them),
		cmocka_unit_test(a_library_has_its_bss_and_no_more),
		cmocka_unit_test(a_program_at_a_fixed_address_is_followed_by_its_bss_and_heap),
		cmocka_unit_test(only_what_is_loaded_has_variables),
		cmocka_unit_test(aarch64_addresses_lose_their_tags),
		cmocka_unit_test(sources_are_put_into_words),
		cmocka_unit_test(weights_and_pages_are_numbers_where_they_are_known),
		cmocka_unit_test(cgroups_have_their_paths),
		cmocka_unit_test(a_tracepoint_field_keeps_its_name),
		cmocka_unit_test(dwarf_stacks_bring_addresses_that_nobody_asked_for),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
