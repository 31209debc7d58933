/* Where the running kernel's symbols come from, with /proc and /sys made up. The list has a
 * function beyond its first lines, whose name tells which version of it an answer came from. */
#include "cmd/pd-symbolize/kernel/live_kallsyms.h"

#include "tests/support/scratch.h"

#define BOOT_ID "proc/sys/kernel/random/boot_id"
#define TEXT 0x81000000
#define FILLERS 5000 /* more than one read takes */
#define FUNCTION (TEXT + 0x100000)
#define MODULE 0xc0000000
#define LOADED "m 4096 0 - Live 0xc0000000\n"

static void write_text(const char *path, const char *text)
{
	write_file(path, text, strlen(text));
}

static void write_list(const char *path, unsigned text, const char *name, const char *last)
{
	AUTO_BUFFER list = { 0 };
	for (unsigned i = 0; i < FILLERS; i++)
		buffer_printf(&list, "%08x t filler\n", text ? text + i : 0);
	buffer_printf(&list, "%08x T %s\n", text ? FUNCTION : 0, name);
	buffer_printf(&list, "%08x T %s\n", text ? FUNCTION + 16 : 0, last);
	buffer_printf(&list, "%08x t %s\t[m]\n", text ? MODULE : 0, name);
	buffer_printf(&list, "%08x t %s\t[bpf]\n", text ? MODULE : 0, name);
	write_file(path, list.bytes, list.size);
}

static void list_now_has(const char *name)
{
	write_list("proc/kallsyms", TEXT, name, "_etext");
}

static int make_machine(void **state)
{
	static const char *const folders[] = {
		"proc", "proc/sys",   "proc/sys/kernel", "proc/sys/kernel/random",
		"sys",	"sys/module", "sys/module/m",
	};
	if (scratch_enter(state))
		return 1;
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		mkdir(folders[i], 0700);
	write_text(BOOT_ID, "1\n");
	write_text("proc/modules", LOADED);
	list_now_has("first");
	return setenv("PD_CACHE_DIR", "cache", 1) || unsetenv("PD_CACHE_SIZE");
}

static void assert_name(const struct kernel_table *table, uint64_t address, const char *expected)
{
	AUTO(dictionary) *dict = dictionary_new();
	struct lookup_result result = { 0 };
	const bool found =
		table && kernel_table_resolve(table, &(struct naming){ dict, NAMES_WHOLE }, address,
					      &result);
	assert_string_equal(found ? dictionary_string(dict, result.levels.items[0].function) : "",
			    expected);
	vec_release(&result.levels);
}

/* Makes one run, which asks for the kernel and then for the module, if there is one. */
static void expect(const char *module, const char *name)
{
	AUTO(cache) *cache = cache_open();
	AUTO(live_kallsyms) *live = live_kallsyms_new(".", "copy", cache);
	live_kallsyms_read_ahead(live);
	live_kallsyms_pause(live);
	const struct kernel_table *core = kallsyms_kernel(live_kallsyms_core(live));
	if (module)
		assert_name(kallsyms_module(live_kallsyms_with(live, module), module), MODULE,
			    name);
	else
		assert_name(core, FUNCTION, name);
}

TEST(the_kernel_is_cached_for_one_boot)
{
	expect(NULL, "first");
	list_now_has("second");
	write_text("proc/modules", "");
	expect(NULL, "first");
	write_text(BOOT_ID, "2\n");
	expect(NULL, "second");
}

TEST(hidden_addresses_are_taken_from_nowhere_else)
{
	expect("m", "first");
	write_list("copy", TEXT, "copied", "_etext");
	write_list("proc/kallsyms", 0, "first", "_etext");
	expect(NULL, "");
	expect("m", "");
}

TEST(modules_are_cached_until_one_is_loaded_or_removed)
{
	expect("m", "first");
	list_now_has("second");
	write_text("proc/modules", "m 4096 1 user, Live 0xc0000000\n");
	expect("m", "first");
	write_text("proc/modules", "m 4096 0 - Live 0xc0001000\n");
	expect("m", "second");

	list_now_has("reloaded");
	assert_int_equal(rename("sys/module/m", "old") || mkdir("sys/module/m", 0700), 0);
	expect("m", "reloaded");

	write_text("proc/modules", "m 4096 0 - Loading 0xc0000000\n");
	expect("m", "reloaded");
	list_now_has("loading");
	expect("m", "loading");
}

TEST(generated_code_is_never_cached)
{
	expect("m", "first");
	expect("bpf", "first");
	list_now_has("second");
	expect("bpf", "second");
}

TEST(a_whole_copy_stands_in_for_the_kernel_alone)
{
	unsetenv("PD_CACHE_DIR");
	write_list("copy", TEXT, "copied", "_etext");
	expect(NULL, "copied");
	expect("m", "first");
	write_list("copy", TEXT, "copied", "cut_short");
	expect(NULL, "first");
	write_list("copy", 0, "copied", "_etext");
	expect(NULL, "first");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_SCRATCH(the_kernel_is_cached_for_one_boot, make_machine),
		IN_SCRATCH(hidden_addresses_are_taken_from_nowhere_else, make_machine),
		IN_SCRATCH(modules_are_cached_until_one_is_loaded_or_removed, make_machine),
		IN_SCRATCH(generated_code_is_never_cached, make_machine),
		IN_SCRATCH(a_whole_copy_stands_in_for_the_kernel_alone, make_machine),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
