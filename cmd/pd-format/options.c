#include "cmd/pd-format/options.h"

#include "common/table/screen.h"

#define LEAST_WIDTH 20
#define OLDEST_GCC 12
/* Plus a setting, or a place in FORMATS. */
#define SETTING_KEY CLI_FIRST_TOOL_KEY
#define FORMAT_KEY (SETTING_KEY + 2 * SETTING_HIST)

static const struct cli_option SETTINGS[] = {
	{ SETTING_KEY + SETTING_TOP, "top", "N",
	  "keep the first N rows of each event, or in key order\nthe heaviest" },
	{ SETTING_KEY + SETTING_PERCENT_LIMIT, "percent-limit", "PCT",
	  "drop the rows below PCT percent" },
	{ 'F', "fields", "NAMES", "show only these columns, in this order" },
	{ SETTING_KEY + SETTING_WIDTH, "width", "N",
	  "fit the report to N columns, not the terminal" },
	{ SETTING_KEY + SETTING_COLOR, "color", "WHEN",
	  "colour the report: auto, always or never" },
	{ SETTING_KEY + SETTING_HIST, "hist", NULL, "chart each block's old and new cycles" },
	{ SETTING_KEY + SETTING_REVERSE, "reverse", NULL,
	  "merge stacks from the leaf instead of the root" },
	{ SETTING_KEY + SETTING_BASE, "base", "OLD",
	  "colour the flame graph by change since samples OLD" },
	{ SETTING_KEY + SETTING_TITLE, "title", "TEXT",
	  "name the flame graph, heat map or speedscope file" },
	{ SETTING_KEY + SETTING_GCC_VERSION, "gcc-version", "N",
	  "write the profile for GCC N; needed from 16 on" },
	{ SETTING_KEY + SETTING_WEIGHT, "weight", NULL, NULL }, /* a shared option */
};

typedef VEC(struct cli_option) option_list;

/* As gcc -dumpversion prints it, which may be 16 or 16.2.0. */
static unsigned parse_gcc_version(const char *text)
{
	AUTO_FREE char *major = xstrndup(text, strcspn(text, "."));
	return cli_number("--gcc-version", major, OLDEST_GCC, UINT8_MAX);
}

static enum setting setting_of(int key)
{
	return key == 'F' ? SETTING_FIELDS : key - SETTING_KEY;
}

static int key_of_format(int place)
{
	return FORMATS[place]->letter ?: FORMAT_KEY + place;
}

/* Whatever could be part of a number or an escape would make the fields ambiguous. */
static const char *parse_separator(const char *text)
{
	if (!strcmp(text, "\\t"))
		return "\t";
	if (!*text || text[strspn(text, " \t!$%&()*,/:;<=>?@[]^_`{|}~")])
		cli_misuse(
			"--field-separator: '%s' will not do; take spaces, a tab, or marks such as , ; or |",
			text);
	return text;
}

static void take_format(struct plan *plan, const struct format *format, const char *argument)
{
	if (*plan->format_name && strcmp(plan->format_name, format->name))
		cli_misuse("--%s and --%s are two formats; choose one", plan->format_name,
			   format->name);
	plan->format_name = format->name;
	if (format->argument)
		plan->separator = parse_separator(argument);
}

static void take(void *state, int key, const char *argument, struct cli *cli)
{
	static const char *const colourings[] = { "auto", "always", "never" };
	(void)cli;
	struct plan *plan = state;
	for (int i = 0; FORMATS[i]; i++) {
		if (key != key_of_format(i))
			continue;
		take_format(plan, FORMATS[i], argument);
		return;
	}
	const enum setting setting = setting_of(key);
	plan->given |= setting;
	plan->reverse |= setting == SETTING_REVERSE;
	plan->hist |= setting == SETTING_HIST;
	if (setting == SETTING_BASE)
		plan->base = argument;
	else if (setting == SETTING_FIELDS)
		plan->fields = argument;
	else if (setting == SETTING_TITLE)
		plan->title = argument;
	else if (setting == SETTING_GCC_VERSION)
		plan->gcc_version = parse_gcc_version(argument);
	else if (setting == SETTING_TOP)
		plan->top = cli_number("--top", argument, 1, UINT32_MAX);
	else if (setting == SETTING_PERCENT_LIMIT)
		plan->percent_limit = cli_percent("--percent-limit", argument);
	else if (setting == SETTING_WIDTH)
		plan->width = cli_number("--width", argument, LEAST_WIDTH, UNLIMITED_WIDTH);
	else if (setting == SETTING_COLOR)
		plan->colouring =
			cli_choice("--color", argument, colourings, ARRAY_SIZE(colourings));
}

static const struct format *find_format(const char *name, bool of_tables)
{
	const struct format *const *format = FORMATS;
	while (*format && (strcmp((*format)->name, name) || !(*format)->write_table == of_tables))
		format++;
	return *format;
}

static void add_options(option_list *options, const char *heading, bool of_tables)
{
	vec_push(options, (struct cli_option){ .help = heading });
	for (int i = 0; FORMATS[i]; i++)
		if (*FORMATS[i]->name && !FORMATS[i]->write_table != of_tables)
			vec_push(options,
				 (struct cli_option){ key_of_format(i), FORMATS[i]->name,
						      FORMATS[i]->argument, FORMATS[i]->help });
	for (const struct cli_option *flag = SETTINGS; flag->help; flag++)
		if ((setting_of(flag->key) >= SETTING_TOP) == of_tables)
			vec_push(options, *flag);
}

/* "--a, --b and --c": the formats of samples that take all these settings. */
static const char *list_formats(unsigned settings, const char *last_joint, struct buffer *text)
{
	const char *held = NULL;
	for (const struct format *const *format = FORMATS; *format; format++) {
		if (!(*format)->write_samples || ((*format)->settings & settings) != settings)
			continue;
		if (held)
			buffer_printf(text, "%s--%s", text->size ? ", " : "", held);
		held = (*format)->name;
	}
	buffer_printf(text, "%s--%s", text->size ? last_joint : "", held);
	return buffer_text(text);
}

static void check_settings(const struct plan *plan, unsigned taken)
{
	AUTO_BUFFER formats = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(SETTINGS); i++) {
		const enum setting setting = setting_of(SETTINGS[i].key);
		if (plan->given & setting & ~taken)
			cli_misuse("--%s is only for %s", SETTINGS[i].name,
				   setting & SETTINGS_OF_TABLES ? "tables"
				   : setting > SETTING_TOP
					   ? "the aligned report"
					   : list_formats(setting, " and ", &formats));
	}
}

/* A format of both kinds, as --json is, counts as one of tables. */
static unsigned needs_of(const struct plan *plan)
{
	const struct format *format = find_format(plan->format_name, false);
	if (!format || find_format(plan->format_name, true))
		return NEEDS_TABLE;
	return format->needs | profile_options_needs(&plan->reading) |
	       (format->binary_file ? NEEDS_FILE : 0);
}

struct cli *options_parse(struct plan *plan, int argc, char **argv)
{
	option_list options = { 0 };
	add_options(
		&options,
		"A table, from pd-aggregate or pd-blockdiff, becomes an aligned report, or:", true);
	add_options(&options, "\nSamples, from pd-symbolize, become:", false);
	vec_push(&options, (struct cli_option){ 0 });
	const struct cli_tool tool = {
		.usage = "Usage: pd-format [OPTION]... [FILE]...\n"
			 "Turn a table, or samples, into something for a person or another tool.\n",
		.examples = "  pd-decode perf.data | pd-unwind | pd-symbolize > run.pd\n"
			    "  pd-aggregate --children -g run.pd | pd-format --top 10\n"
			    "  pd-aggregate --sort dso run.pd | pd-format --csv -o objects.csv\n"
			    "  pd-format --flamegraph -o flame.svg run.pd\n"
			    "  pd-format --heatmap -o heat.svg run.pd\n"
			    "  pd-format --pprof -o profile.pb.gz run.pd\n"
			    "  pd-symbolize --code run.pd | pd-format --llvm-profile --dsos app\n",
		.groups = CLI_REPORT,
		.options = options.items,
		.take = take,
	};
	*plan = (struct plan){ .format_name = "" };
	struct cli *cli = cli_parse(&tool, plan, argc, argv);
	vec_release(&options);

	plan->reading = cli_profile_options(cli);
	/* A flame graph shows both totals, whichever its widths are, so periods stay as they are.
	 */
	plan->by_samples = cli->weight.kind == WEIGHT_SAMPLES;
	plan->reading.weight.kind = plan->by_samples ? WEIGHT_PERIOD : cli->weight.kind;
	plan->given |= cli->has_weight && cli->weight.kind != WEIGHT_LABEL ? SETTING_WEIGHT : 0;
	const struct format *of_tables = find_format(plan->format_name, true);
	const struct format *of_samples = find_format(plan->format_name, false);
	check_settings(plan, (of_tables ? of_tables->settings : 0) |
				     (of_samples ? of_samples->settings : 0));
	vec_each(&cli->inputs, input)
		if (plan->base && strcmp(plan->base, "-") == 0 && strcmp(*input, "-") == 0)
			cli_misuse("--base and the input cannot both be standard input");
	if (cli->asks_needs)
		cli_print_needs(needs_of(plan));
	return cli;
}

const struct format *options_format(const struct plan *plan, const struct input *in)
{
	const bool is_table = input_kind(in) == INPUT_TABLE;
	const char *name = input_name(in);
	const struct format *format = find_format(plan->format_name, is_table);
	AUTO_BUFFER formats = { 0 };
	if (!format && is_table)
		cli_misuse(
			"%s is a table, but --%s needs samples; leave out the stage that made the table, or run pd-aggregate --samples",
			name, plan->format_name);
	if (!format && !*plan->format_name)
		cli_misuse("%s holds samples; for a report run pd-aggregate first, or choose %s",
			   name, list_formats(0, " or ", &formats));
	if (!format)
		cli_misuse("%s holds samples, but --%s needs a table; run pd-aggregate first", name,
			   plan->format_name);
	if (is_table && plan->reading.weight.kind)
		cli_misuse(
			"%s is a table, which has been weighed already; give --weight to the stage that makes it",
			name);
	if (is_table && plan->reading.inputs.count > 1)
		cli_misuse(
			"%s is a table, and tables do not add up; name one, or merge the samples with pd-aggregate A B",
			name);
	check_settings(plan, format->settings);
	return format;
}
