/* pd-unwind: turns the registers and stack bytes of each sample into frames. */
#include "cmd/pd-unwind/passes.h"
#include "common/base/process.h"
#include "common/cli/cli.h"

enum {
	OPT_ENGINE = CLI_FIRST_TOOL_KEY,
	OPT_CACHE,
	OPT_VERIFY,
	OPT_MAX_STACK,
	OPT_KEEP_STACK,
	OPT_STITCH,
	OPT_STATS,
};

static const struct engine_type *choose_engine(const char *flag, const char *argument)
{
	const struct engine_type *const types[] = { &engine_fast, &engine_libdw,
						    &engine_libunwind };
	const char *names[ARRAY_SIZE(types)];
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		names[i] = types[i]->name;
	return types[cli_choice(flag, argument, names, ARRAY_SIZE(names))];
}

static void take_option(void *state, int key, const char *argument, struct cli *cli)
{
	static const char *const policies[] = {
		[CACHE_NONE] = "none",
		[CACHE_GLOBAL] = "global",
		[CACHE_PER_THREAD] = "per-thread",
	};
	struct unwind_options *options = state;
	(void)cli;
	switch (key) {
	case OPT_ENGINE:
		options->engine = choose_engine("--engine", argument);
		break;
	case OPT_CACHE:
		options->caching = cli_choice("--cache", argument, policies, ARRAY_SIZE(policies));
		break;
	case OPT_VERIFY:
		options->verify = choose_engine("--verify", argument);
		break;
	case OPT_MAX_STACK:
		options->max_stack = cli_number("--max-stack", argument, 1, UINT32_MAX);
		break;
	case OPT_KEEP_STACK:
		options->keep_stack = true;
		break;
	case OPT_STITCH:
		options->stitch = true;
		break;
	case OPT_STATS:
		options->stats = true;
		break;
	}
}

static const struct cli_option OPTIONS[] = {
	{ OPT_MAX_STACK, "max-stack", "N", "keep at most N frames of a stack (default: no limit)" },
	{ OPT_STITCH, "stitch", NULL, "complete cut stacks from others of the same thread" },
	{ OPT_KEEP_STACK, "keep-stack", NULL,
	  "keep the bytes of unfinished stacks for a later run" },
	{ OPT_ENGINE, "engine", "ENGINE", "fast (default), libdw or libunwind" },
	{ OPT_CACHE, "cache", "POLICY", "global (default), per-thread or none" },
	{ OPT_VERIFY, "verify", "ENGINE", "unwind again with ENGINE, and tell what differs" },
	{ OPT_STATS, "stats", NULL, "print frames, cache hits, stop reasons and speed" },
	{ 0 },
};

static const struct cli_tool tool = {
	.usage = "Usage: pd-unwind [OPTION]... [FILE]...\n"
		 "Turns the registers and stack bytes of each sample into frames, checks the\n"
		 "chains of perf record -g, and says why each stack ends.\n",
	.examples =
		"  pd-decode perf.data | pd-unwind | pd-symbolize | pd-aggregate --children -g\n"
		"  pd-decode perf.data | pd-unwind | pd-aggregate --sort stop\n"
		"  pd-decode perf.data | pd-unwind --verify libdw >/dev/null\n",
	.groups = CLI_TEXT | CLI_BINARIES,
	.options = OPTIONS,
	.take = take_option,
};

static bool run(const struct cli *cli, const struct unwind_options *options, struct error *err)
{
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(unwinder) *unwinder = unwinder_new(dict, &cli->search_paths, options);
	const struct filter_files files = cli_filter_files(cli);
	if (!(options->stitch ? run_two_passes : run_one_pass)(unwinder, &files, dict, err))
		return false;
	unwinder_report(unwinder);
	return true;
}

int main(int argc, char **argv)
{
	process_prepare();
	struct unwind_options options = {
		.engine = &engine_fast,
		.caching = CACHE_GLOBAL,
		.max_stack = SIZE_MAX,
	};
	AUTO(cli) *cli = cli_parse(&tool, &options, argc, argv);
	struct error err = { 0 };
	return run(cli, &options, &err) ? EXIT_SUCCESS : cli_failure(&err);
}
