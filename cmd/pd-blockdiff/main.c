/* pd-blockdiff: two profiles in, a table of their differences out. */
#include "cmd/pd-blockdiff/comparison.h"
#include "common/base/process.h"
#include "common/base/text.h"
#include "common/cli/cli.h"
#include "common/table/diff.h"

#define EXIT_REGRESSION 3

enum {
	OPT_BY = CLI_FIRST_TOOL_KEY,
	OPT_ORDER,
	OPT_ANNOTATE,
	OPT_CHILDREN,
	OPT_OLD,
	OPT_NEW,
	OPT_FAIL_OVER
};

struct options {
	struct plan plan;
	const char *block_flag; /* one that was given, and that only a block diff has */
};

static void take_weights(struct plan *plan, const char *text)
{
	AUTO_FREE char *old = xstrdup(text);
	char *comma = strchr(old, ',');
	if (comma)
		*comma = '\0';
	if (!comma || !parse_double(old, &plan->weights[OLD]) ||
	    !parse_double(comma + 1, &plan->weights[NEW]) || plan->weights[OLD] <= 0 ||
	    plan->weights[NEW] <= 0)
		cli_misuse("-c wdiff needs two positive weights, for OLD and NEW, as in wdiff:1,2");
}

static void take_method(struct plan *plan, const char *argument)
{
	static const char *const names[] = { "cycles", "delta", "delta-abs", "ratio", "wdiff:A,B" };
	const size_t name_size = strcspn(argument, ":");
	plan->weights[OLD] = plan->weights[NEW] = 1;
	if (name_size == strlen("wdiff") && strncmp(argument, "wdiff", name_size) == 0) {
		plan->method = METHOD_WDIFF;
		take_weights(plan, argument + name_size + (argument[name_size] == ':'));
	} else {
		plan->method = cli_choice("-c", argument, names, ARRAY_SIZE(names));
	}
}

static void take(void *context, int key, const char *argument, struct cli *cli)
{
	static const char *const units[] = { "block", "function" };
	static const char *const orders[] = { "baseline", "impact" };
	struct options *options = context;
	struct plan *plan = &options->plan;
	struct error err = { 0 };
	(void)cli;

	switch (key) {
	case 'c':
		take_method(plan, argument);
		break;
	case 's':
		if (!key_list_parse(&plan->keys, argument, &err))
			cli_misuse("%s", err.message);
		break;
	case OPT_BY:
		options->block_flag = "--by";
		plan->by_function = cli_choice("--by", argument, units, ARRAY_SIZE(units));
		break;
	case OPT_ORDER:
		options->block_flag = "--order";
		plan->order_by_impact = cli_choice("--order", argument, orders, ARRAY_SIZE(orders));
		break;
	case OPT_ANNOTATE:
		options->block_flag = "--annotate";
		plan->annotate = true;
		break;
	case OPT_CHILDREN:
		plan->children = true;
		break;
	case OPT_OLD:
	case OPT_NEW:
		vec_push(&plan->runs[key == OPT_OLD ? OLD : NEW], argument);
		break;
	case OPT_FAIL_OVER:
		plan->gated = true;
		plan->fail_over = cli_percent("--fail-over", argument);
		break;
	default:
		break;
	}
}

static const struct cli_option OPTIONS[] = {
	{ 'c', "compute", "METHOD", "cycles (default), delta, delta-abs, ratio or wdiff:A,B" },
	{ 's', "sort", "KEYS", "the rows of all but -c cycles (default dso,sym)" },
	{ OPT_CHILDREN, "children", NULL, "count in each of those rows all that it calls" },
	{ OPT_BY, "by", "block|function", "the rows of -c cycles (default block)" },
	{ OPT_ORDER, "order", "ORDER", "baseline (default): by function; impact: by cost" },
	{ OPT_ANNOTATE, "annotate", NULL,
	  "add each block's old and new instructions, which\n"
	  "needs streams from pd-symbolize --code" },
	{ OPT_OLD, "old", "FILE", "a run of the old build; repeat for more" },
	{ OPT_NEW, "new", "FILE", "a run of the new build; repeat for more" },
	{ OPT_FAIL_OVER, "fail-over", "PCT",
	  "exit 3 if a row is significantly worse, and that\n"
	  "costs more than PCT percent of OLD" },
	{ 0 },
};

static const struct cli_tool tool = {
	.usage =
		"Usage: pd-blockdiff [OPTION]... OLD NEW\n"
		"   or: pd-blockdiff [OPTION]... --old FILE [--old FILE]... --new FILE [--new FILE]...\n"
		"Compare two symbolized sample streams: the cycles of each basic block, which needs\n"
		"recordings made with perf record -b, or with -c the weight of each key.\n",
	.examples = "  pd-decode perf.data | pd-symbolize --code -o new.pd\n"
		    "  pd-blockdiff old.pd new.pd | pd-format --hist\n"
		    "  pd-blockdiff --annotate --symbols churn old.pd new.pd\n"
		    "  pd-blockdiff -c delta-abs --sort sym old.pd new.pd\n"
		    "  pd-blockdiff -c ratio --children old.pd new.pd\n"
		    "  pd-blockdiff --fail-over 1 --old=old.{1..5}.pd --new=new.{1..5}.pd\n",
	.groups = CLI_REPORT | CLI_TABLE,
	.options = OPTIONS,
	.take = take,
	.inputs_optional = true,
};

static void settle_reading(struct plan *plan, const struct cli *cli)
{
	plan->reading = cli_profile_options(cli);
	plan->reading.keys = &plan->keys;
	plan->reading.shows_callers = plan->children;
	if (plan->method == METHOD_CYCLES && cli->weight.kind)
		cli_misuse(
			"--weight needs -c delta, delta-abs, ratio or wdiff; blocks have their cycles");
	if (cli->asks_needs)
		cli_print_needs(profile_options_needs(&plan->reading) |
				(plan->method == METHOD_CYCLES ? NEEDS_LINES : 0) |
				(plan->annotate ? NEEDS_CODE : 0));
}

static void settle_inputs(struct plan *plan, const struct cli *cli)
{
	const bool by_flag = plan->runs[OLD].count || plan->runs[NEW].count;
	if (by_flag && cli->inputs.count)
		cli_misuse("'%s' is neither old nor new; give each file its own --old or --new",
			   cli->inputs.items[0]);
	if (!by_flag && cli->inputs.count == SIDE_COUNT) {
		vec_push(&plan->runs[OLD], cli->inputs.items[OLD]);
		vec_push(&plan->runs[NEW], cli->inputs.items[NEW]);
	}
	size_t from_stdin = 0;
	for (enum side side = OLD; side <= NEW; side++) {
		if (!plan->runs[side].count)
			cli_misuse(
				"name two sample streams, OLD and NEW, or several with --old and --new");
		vec_each(&plan->runs[side], path)
			from_stdin += strcmp(*path, "-") == 0;
	}
	if (from_stdin > 1)
		cli_misuse("only one input can be standard input; try <(...) for the others");
}

static void settle_method(struct options *options)
{
	struct key_list *keys = &options->plan.keys;
	if (options->plan.method == METHOD_CYCLES) {
		if (keys->count)
			cli_misuse(
				"--sort needs -c delta, delta-abs, ratio or wdiff; blocks have --by and --order");
		if (options->plan.annotate && options->plan.by_function)
			cli_misuse("--annotate shows the code of blocks; leave out --by function");
		if (options->plan.children)
			cli_misuse(
				"--children needs -c delta, delta-abs, ratio or wdiff; a block has only its own cycles");
		return;
	}
	if (options->block_flag)
		cli_misuse("%s is for -c cycles; other methods have --sort", options->block_flag);
	for (size_t i = 0; i < keys->count; i++)
		if (key_is_of_branch(&keys->keys[i]))
			cli_misuse("%s is a key of branches; compare those with -c cycles",
				   keys->keys[i].name);
	if (!keys->count)
		key_list_parse(keys, "dso,sym", &(struct error){ 0 });
	keys->style.across_runs = true;
}

static bool run(const struct cli *cli, const struct plan *plan, bool *regressed, struct error *err)
{
	AUTO(output) *out = output_open(cli->output, err);
	if (!out)
		return false;
	if (plan->gated)
		output_outlive_reader(out);
	AUTO(table) *table = table_for_output(out, cli->quiet || cli->holds_notes);
	AUTO(comparison) *comparison = comparison_new(plan, table);
	const bool compared =
		(plan->method == METHOD_CYCLES ? block_diff : key_diff)(comparison, err);
	*regressed = comparison->regressed;
	if (!compared && !cli->quiet && (cli->holds_notes || table_notes_are_drawn(out)))
		vec_each(&table->notes, note)
			tell("%s", note->text);
	if (compared && output_is_terminal(out))
		diff_rank_for_people(table);
	return compared && table_write(table, out, err);
}

int main(int argc, char **argv)
{
	process_prepare();
	struct options options = { 0 };
	AUTO(cli) *cli = cli_parse(&tool, &options, argc, argv);
	settle_method(&options);
	settle_reading(&options.plan, cli);
	settle_inputs(&options.plan, cli);

	struct error err = { 0 };
	bool regressed = false;
	const bool done = run(cli, &options.plan, &regressed, &err);
	vec_release(&options.plan.runs[OLD]);
	vec_release(&options.plan.runs[NEW]);
	return !done ? cli_failure(&err) : regressed ? EXIT_REGRESSION : EXIT_SUCCESS;
}
