#include "cmd/pd-format/options.h"

#include "common/table/screen.h"

#define LEAST_WIDTH 20
#define BIT(number) (1U << (number))

enum setting {
	SETTING_WEIGHT,
	SETTING_REVERSE,
	SETTING_BASE,
	SETTING_TITLE,
	SETTING_TOP,
	SETTING_PERCENT_LIMIT,
	SETTING_WIDTH,
	SETTING_COLOR,
	SETTING_HIST,
	SETTING_COUNT,
};

#define FORMAT_KEY(format) (CLI_FIRST_TOOL_KEY + (format))
#define SETTING_KEY(setting) (FORMAT_KEY(FORMAT_COUNT) + (setting))

static const struct option long_options[] = {
	{ "csv", no_argument, NULL, FORMAT_KEY(FORMAT_CSV) },
	{ "markdown", no_argument, NULL, FORMAT_KEY(FORMAT_MARKDOWN) },
	{ "json", no_argument, NULL, FORMAT_KEY(FORMAT_JSON) },
	{ "folded", no_argument, NULL, FORMAT_KEY(FORMAT_FOLDED) },
	{ "flamegraph", no_argument, NULL, FORMAT_KEY(FORMAT_FLAMEGRAPH) },
	{ "pprof", no_argument, NULL, FORMAT_KEY(FORMAT_PPROF) },
	{ "speedscope", no_argument, NULL, FORMAT_KEY(FORMAT_SPEEDSCOPE) },
	{ "script", no_argument, NULL, FORMAT_KEY(FORMAT_SCRIPT) },
	{ "weight", required_argument, NULL, SETTING_KEY(SETTING_WEIGHT) },
	{ "reverse", no_argument, NULL, SETTING_KEY(SETTING_REVERSE) },
	{ "base", required_argument, NULL, SETTING_KEY(SETTING_BASE) },
	{ "title", required_argument, NULL, SETTING_KEY(SETTING_TITLE) },
	{ "top", required_argument, NULL, SETTING_KEY(SETTING_TOP) },
	{ "percent-limit", required_argument, NULL, SETTING_KEY(SETTING_PERCENT_LIMIT) },
	{ "width", required_argument, NULL, SETTING_KEY(SETTING_WIDTH) },
	{ "color", required_argument, NULL, SETTING_KEY(SETTING_COLOR) },
	{ "hist", no_argument, NULL, SETTING_KEY(SETTING_HIST) },
	{ 0 },
};

#define TABLE_FORMATS                                                                              \
	(BIT(FORMAT_REPORT) | BIT(FORMAT_CSV) | BIT(FORMAT_MARKDOWN) | BIT(FORMAT_JSON))
#define SAMPLE_FORMATS (~TABLE_FORMATS | BIT(FORMAT_JSON))
#define STACK_FORMATS (BIT(FORMAT_FOLDED) | BIT(FORMAT_FLAMEGRAPH))

static const struct {
	unsigned formats;
	const char *use;
} settings[SETTING_COUNT] = {
	[SETTING_WEIGHT] = { STACK_FORMATS | BIT(FORMAT_SPEEDSCOPE),
			     "--folded, --flamegraph and --speedscope" },
	[SETTING_REVERSE] = { STACK_FORMATS, "--folded and --flamegraph" },
	[SETTING_BASE] = { BIT(FORMAT_FLAMEGRAPH), "--flamegraph" },
	[SETTING_TITLE] = { BIT(FORMAT_FLAMEGRAPH) | BIT(FORMAT_SPEEDSCOPE),
			    "--flamegraph and --speedscope" },
	[SETTING_TOP] = { TABLE_FORMATS, "tables" },
	[SETTING_PERCENT_LIMIT] = { TABLE_FORMATS, "tables" },
	[SETTING_WIDTH] = { BIT(FORMAT_REPORT), "the aligned report" },
	[SETTING_COLOR] = { BIT(FORMAT_REPORT), "the aligned report" },
	[SETTING_HIST] = { BIT(FORMAT_REPORT), "the aligned report" },
};

static const char *name_of_key(int key)
{
	const struct option *option = long_options;
	while (option->name && option->val != key)
		option++;
	return option->name;
}

const char *format_name(enum format format)
{
	return name_of_key(FORMAT_KEY(format));
}

static void take_setting(struct options *options, enum setting setting, const char *argument)
{
	static const char *const weights[] = { "period", "samples" };
	static const char *const colourings[] = { "auto", "always", "never" };

	options->given |= BIT(setting);
	switch (setting) {
	case SETTING_WEIGHT:
		options->weight = cli_choice("--weight", argument, weights, ARRAY_SIZE(weights));
		break;
	case SETTING_REVERSE:
		options->reverse = true;
		break;
	case SETTING_BASE:
		options->base = argument;
		break;
	case SETTING_TITLE:
		options->title = argument;
		break;
	case SETTING_TOP:
		options->top = cli_number("--top", argument, 1, UINT32_MAX);
		break;
	case SETTING_PERCENT_LIMIT:
		options->percent_limit = cli_percent("--percent-limit", argument);
		break;
	case SETTING_WIDTH:
		options->width = cli_number("--width", argument, LEAST_WIDTH, UNLIMITED_WIDTH);
		break;
	case SETTING_COLOR:
		options->colouring =
			cli_choice("--color", argument, colourings, ARRAY_SIZE(colourings));
		break;
	case SETTING_HIST:
		options->hist = true;
		break;
	case SETTING_COUNT:
		break;
	}
}

static void take(void *state, int key, const char *argument, struct cli *cli)
{
	(void)cli;
	struct options *options = state;
	if (key >= SETTING_KEY(0)) {
		take_setting(options, key - SETTING_KEY(0), argument);
		return;
	}
	const enum format format = key - FORMAT_KEY(0);
	if (options->format != FORMAT_REPORT && options->format != format)
		cli_misuse("--%s and --%s are two formats; choose one",
			   format_name(options->format), format_name(format));
	options->format = format;
}

static const struct cli_tool tool = {
	.usage = "Usage: pd-format [OPTION]... [FILE]...\n"
		 "Turn a table, or samples, into something for a person or another tool.\n",
	.options_help =
		"A table, from pd-aggregate or pd-blockdiff, becomes an aligned report, or:\n"
		"      --csv                comma-separated values\n"
		"      --json               one JSON object a row\n"
		"      --markdown           a Markdown table\n"
		"      --top N              keep the first N rows of each event\n"
		"      --percent-limit PCT  drop the rows below PCT percent\n"
		"      --width N            fit the report to N columns, not the terminal\n"
		"      --color WHEN         colour the report: auto, always or never\n"
		"      --hist               chart each block's old and new cycles\n"
		"\n"
		"Samples, from pd-symbolize, become:\n"
		"      --flamegraph         an SVG flame graph, with zoom and search\n"
		"      --folded             one line for each distinct stack\n"
		"      --pprof              a gzipped profile.proto, for pprof\n"
		"      --speedscope         a speedscope file, with a profile for each thread\n"
		"      --script             text in the layout of perf script\n"
		"      --json               one JSON object a sample\n"
		"      --weight WHAT        weigh stacks by period (the default) or samples\n"
		"      --reverse            merge stacks from the leaf instead of the root\n"
		"      --base OLD           colour the flame graph by change since samples OLD\n"
		"      --title TEXT         name the flame graph or the speedscope file\n",
	.examples = "  pd-decode perf.data | pd-unwind | pd-symbolize > run.pd\n"
		    "  pd-aggregate --children -g run.pd | pd-format --top 10\n"
		    "  pd-aggregate --sort dso run.pd | pd-format --csv -o objects.csv\n"
		    "  pd-format --flamegraph -o flame.svg run.pd\n"
		    "  pd-format --pprof -o profile.pb.gz run.pd\n",
	.groups = CLI_QUERY,
	.long_options = long_options,
	.take = take,
};

static void refuse_setting(enum setting setting)
{
	cli_misuse("--%s is only for %s", name_of_key(SETTING_KEY(setting)), settings[setting].use);
}

struct cli *options_parse(struct options *options, int argc, char **argv)
{
	struct cli *cli = cli_parse(&tool, options, argc, argv);
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
		if (options->given & BIT(setting) &&
		    !(settings[setting].formats & BIT(options->format)))
			refuse_setting(setting);
	vec_each(&cli->inputs, input)
		if (options->base && strcmp(options->base, "-") == 0 && strcmp(*input, "-") == 0)
			cli_misuse("--base and the input cannot both be standard input");
	return cli;
}

void options_expect_table(const struct options *options, const char *input)
{
	if (!(TABLE_FORMATS & BIT(options->format)))
		cli_misuse("%s is a table, but --%s needs samples; leave out the stage that made "
			   "the table, or run pd-aggregate --samples",
			   input, format_name(options->format));
}

void options_expect_samples(const struct options *options, const char *input)
{
	if (options->format == FORMAT_REPORT)
		cli_misuse("%s holds samples; for a report run pd-aggregate first, or choose "
			   "--flamegraph, --folded, --pprof, --speedscope, --script or --json",
			   input);
	if (!(SAMPLE_FORMATS & BIT(options->format)))
		cli_misuse("%s holds samples, but --%s needs a table; run pd-aggregate first",
			   input, format_name(options->format));
	if (options->given & BIT(SETTING_TOP))
		refuse_setting(SETTING_TOP);
	if (options->given & BIT(SETTING_PERCENT_LIMIT))
		refuse_setting(SETTING_PERCENT_LIMIT);
}
