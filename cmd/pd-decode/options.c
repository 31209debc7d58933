#include "cmd/pd-decode/options.h"

#include "common/base/event_name.h"

enum {
	KEY_HEADER = CLI_FIRST_TOOL_KEY,
	KEY_STATS,
	KEY_NO_CALLERS,
	KEY_OFF_CPU,
	KEY_WALL,
	KEY_LATENCY,
	KEY_SPAN,
	KEY_PASS_STREAMS,
};

static void add_span(struct options *options, const char *argument)
{
	const char *comma = argument + event_name_size(argument);
	if (comma == argument || !comma[0] || !comma[1] || comma[1 + event_name_size(comma + 1)])
		cli_misuse("--span: '%s' is not two events, such as sys_enter_read,sys_exit_read",
			   argument);
	vec_push(&options->spans,
		 (struct span_ends){ xstrndup(argument, comma - argument), xstrdup(comma + 1) });
}

static void take(void *context, int key, const char *argument, struct cli *cli)
{
	(void)cli;
	struct options *options = context;
	options->header |= key == KEY_HEADER;
	options->stats |= key == KEY_STATS;
	options->passes_streams |= key == KEY_PASS_STREAMS;
	options->decoding.no_callers |= key == KEY_NO_CALLERS;
	options->decoding.timing.off_cpu |= key == KEY_OFF_CPU;
	options->decoding.timing.wall |= key == KEY_WALL;
	options->decoding.timing.latency |= key == KEY_LATENCY;
	if (key == KEY_SPAN)
		add_span(options, argument);
}

static const struct cli_option OPTIONS[] = {
	{ KEY_OFF_CPU, "off-cpu", NULL, "add offcpu-time: a sample for each wait of a thread" },
	{ KEY_WALL, "wall", NULL, "give only wall-time: running and waiting together" },
	{ KEY_LATENCY, "latency", NULL,
	  "give only latency-time: running time, divided by the\n"
	  "number of threads that ran" },
	{ KEY_SPAN, "span", "ENTER,EXIT",
	  "pair two events in each thread into span-time;\n"
	  "may be repeated" },
	{ KEY_NO_CALLERS, "no-callers", NULL,
	  "drop call chains, registers and stack bytes, which\n"
	  "speeds up a report that shows no callers" },
	{ KEY_PASS_STREAMS, "pass-streams", NULL, "pass on an input that is decoded already" },
	{ KEY_HEADER, "header", NULL,
	  "describe the machine, events and build-ids instead;\n"
	  "of a saved stream, say where it came from" },
	{ KEY_STATS, "stats", NULL, "count the records and samples instead" },
	{ 0 },
};

static const struct cli_tool TOOL = {
	.usage =
		"Usage: pd-decode [OPTION]... [RECORDING]...\n"
		"Turn perf.data into a stream of samples in time order. A recording may be a file, a\n"
		"directory of perf record --threads, or standard input, and may be compressed.\n",
	.examples =
		"  pd-decode perf.data | pd-unwind | pd-symbolize | pd-aggregate --sort sym\n"
		"  perf record -o - -- make | pd-decode | pd-aggregate --sort comm,dso\n"
		"  pd-decode --wall perf.data | pd-unwind | pd-symbolize | pd-format --flamegraph\n"
		"  pd-decode --span sys_enter,sys_exit perf.data | pd-aggregate --sort @id\n"
		"  pd-decode --header --stats perf.data.zst\n",
	.groups = CLI_TEXT,
	.options = OPTIONS,
	.take = take,
	.terminal_input = "perf.data",
};

struct cli *options_parse(struct options *options, int argc, char **argv)
{
	struct cli *cli = cli_parse(&TOOL, options, argc, argv);
	struct timing_options *timing = &options->decoding.timing;
	options->decoding.strict = cli->strict;
	options->decoding.selection = cli->selection;
	timing->spans = options->spans.items;
	timing->span_count = options->spans.count;
	if (options->header && !options->stats)
		*timing = (struct timing_options){ 0 };
	return cli;
}

void options_release(struct options *options)
{
	vec_each(&options->spans, ends) {
		free(ends->enter);
		free(ends->exit);
	}
	vec_release(&options->spans);
}
