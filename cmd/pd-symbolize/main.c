/* pd-symbolize: gives frames and branch ends their function, inlined functions and source line. */
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/pd-symbolize/symbolizer.h"
#include "common/base/process.h"
#include "common/cli/cli.h"

enum {
	OPTION_NO_INLINE = CLI_FIRST_TOOL_KEY,
	OPTION_SHORT_NAMES,
	OPTION_NO_DEMANGLE,
	OPTION_KALLSYMS,
	OPTION_CODE,
	OPTION_SOURCE_MAP,
};

struct plan {
	struct resolver_options naming;
	source_maps sources;
};

static void plan_release(struct plan *plan)
{
	vec_release(&plan->sources);
}

static void add_source_map(source_maps *maps, const char *map)
{
	const char *equals = strchr(map, '=');
	if (!equals || equals == map || !equals[1])
		cli_misuse("--source-map: '%s' is not two folders, as OLD=NEW", map);
	vec_push(maps, map);
}

static void set_style(struct resolver_options *options, enum name_style style)
{
	if (options->style != NAMES_WHOLE && options->style != style)
		cli_misuse("--short-names and --no-demangle exclude each other");
	options->style = style;
}

static void take_option(void *state, int key, const char *argument, struct cli *cli)
{
	(void)cli;
	struct plan *plan = state;
	struct resolver_options *options = &plan->naming;
	if (key == OPTION_NO_INLINE)
		options->want_lines = false;
	else if (key == OPTION_SHORT_NAMES)
		set_style(options, NAMES_SHORT);
	else if (key == OPTION_NO_DEMANGLE)
		set_style(options, NAMES_MANGLED);
	else if (key == OPTION_CODE)
		options->want_code = true;
	else if (key == OPTION_SOURCE_MAP)
		add_source_map(&plan->sources, argument);
	else if (key == OPTION_KALLSYMS)
		options->kallsyms = argument;
	else
		options->vmlinux = argument;
}

static const struct cli_option OPTIONS[] = {
	{ OPTION_NO_INLINE, "no-inline", NULL,
	  "read no DWARF: faster, but no inlined functions or lines" },
	{ OPTION_SHORT_NAMES, "short-names", NULL, "drop parameters and template arguments" },
	{ OPTION_NO_DEMANGLE, "no-demangle", NULL, "show names as the linker has them" },
	{ OPTION_CODE, "code", NULL, "add the instructions and source of sampled functions" },
	{ OPTION_SOURCE_MAP, "source-map", "OLD=NEW",
	  "look under NEW for sources compiled under OLD" },
	{ OPTION_KALLSYMS, "kallsyms", "FILE", "a copy of the recording machine's /proc/kallsyms" },
	{ 'k', "vmlinux", "FILE", "the recorded kernel's ELF file" },
	{ 0 },
};

static const struct cli_tool tool = {
	.usage = "Usage: pd-symbolize [OPTION]... [STREAM]...\n"
		 "Give frames and branch ends their function, inlined functions and source line.\n",
	.examples =
		"  pd-decode perf.data | pd-unwind | pd-symbolize | pd-aggregate --sort sym\n"
		"  pd-decode perf.data | pd-symbolize | pd-aggregate --sort srcline\n"
		"  pd-decode perf.data | pd-symbolize --code | pd-aggregate --annotate\n"
		"  pd-symbolize --symfs sysroot --search debug --kallsyms kallsyms.xz unwound.pd -o named.pd\n",
	.groups = CLI_TEXT | CLI_BINARIES,
	.options = OPTIONS,
	.take = take_option,
};

static bool is_pipe(const char *path)
{
	struct stat status;
	const int failed = strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status);
	return !failed && !S_ISREG(status.st_mode);
}

static bool run(const struct cli *cli, const struct plan *plan, struct error *err)
{
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(resolver) *resolver = resolver_new(dict, &cli->search_paths, &plan->naming, err);
	const struct filter_files files = cli_filter_files(cli);
	return resolver && symbolize(resolver, plan->naming.want_code ? &plan->sources : NULL,
				     &files, dict, err);
}

int main(int argc, char **argv)
{
	process_prepare();
	__attribute__((cleanup(plan_release))) struct plan plan = { .naming.want_lines = true };
	AUTO(cli) *cli = cli_parse(&tool, &plan, argc, argv);
	if (plan.sources.count && !plan.naming.want_code)
		cli_misuse(
			"--source-map is only for --code, since nothing else reads source files");
	plan.naming.input_is_pipe = is_pipe(cli->inputs.items[0]);
	struct error err = { 0 };
	return run(cli, &plan, &err) ? EXIT_SUCCESS : cli_failure(&err);
}
