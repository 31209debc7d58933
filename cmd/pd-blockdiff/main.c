/* pd-blockdiff: two profiles in, a table of their differences out. */
#include "cmd/pd-blockdiff/block_diff.h"
#include "cmd/pd-blockdiff/key_diff.h"
#include "common/base/process.h"
#include "common/base/text.h"

#define EXIT_REGRESSION 3

enum {
	OPT_BY = CLI_FIRST_TOOL_KEY,
	OPT_ORDER,
	OPT_OLD,
	OPT_NEW,
	OPT_FAIL_OVER
};

struct options {
	struct request request;
	const char *block_flag; /* one that was given, and that only a block diff has */
};

static void take_weights(struct request *request, const char *text)
{
	AUTO_FREE char *old = xstrdup(text);
	char *comma = strchr(old, ',');
	if (comma)
		*comma = '\0';
	if (!comma || !parse_double(old, &request->weights[OLD]) ||
	    !parse_double(comma + 1, &request->weights[NEW]) || request->weights[OLD] <= 0 ||
	    request->weights[NEW] <= 0)
		cli_misuse("-c wdiff needs two positive weights, for OLD and NEW, as in wdiff:1,2");
}

static void take_method(struct request *request, const char *argument)
{
	static const char *const names[] = { "cycles", "delta", "delta-abs", "ratio", "wdiff:A,B" };
	const size_t name_size = strcspn(argument, ":");
	request->weights[OLD] = request->weights[NEW] = 1;
	if (name_size == strlen("wdiff") && strncmp(argument, "wdiff", name_size) == 0) {
		request->method = METHOD_WDIFF;
		take_weights(request, argument + name_size + (argument[name_size] == ':'));
	} else {
		request->method = cli_choice("-c", argument, names, ARRAY_SIZE(names));
	}
}

static void take(void *context, int key, const char *argument, struct cli *cli)
{
	static const char *const units[] = { "block", "function" };
	static const char *const orders[] = { "baseline", "impact" };
	struct options *options = context;
	struct request *request = &options->request;
	struct error err = { 0 };
	(void)cli;

	switch (key) {
	case 'c':
		take_method(request, argument);
		break;
	case 's':
		if (!key_list_parse(&request->keys, argument, &err))
			cli_misuse("%s", err.message);
		break;
	case OPT_BY:
		options->block_flag = "--by";
		request->by_function = cli_choice("--by", argument, units, ARRAY_SIZE(units));
		break;
	case OPT_ORDER:
		options->block_flag = "--order";
		request->order_by_impact =
			cli_choice("--order", argument, orders, ARRAY_SIZE(orders));
		break;
	case OPT_OLD:
	case OPT_NEW:
		vec_push(&request->runs[key == OPT_OLD ? OLD : NEW], argument);
		break;
	case OPT_FAIL_OVER:
		request->gated = true;
		request->fail_over = cli_percent("--fail-over", argument);
		break;
	default:
		break;
	}
}

static const struct cli_tool tool = {
	.usage =
		"Usage: pd-blockdiff [OPTION]... OLD NEW\n"
		"   or: pd-blockdiff [OPTION]... --old FILE [--old FILE]... --new FILE [--new FILE]...\n"
		"Compare two symbolized sample streams: the cycles of each basic block, which needs\n"
		"recordings made with perf record -b, or with -c the weight of each key.\n",
	.options_help =
		"  -c, --compute METHOD     cycles (default), delta, delta-abs, ratio or wdiff:A,B\n"
		"  -s, --sort KEYS          the rows of all but -c cycles (default dso,sym)\n"
		"      --by block|function  the rows of -c cycles (default block)\n"
		"      --order ORDER        baseline (default): by function; impact: by cost\n"
		"      --old FILE           a run of the old build; repeat for more\n"
		"      --new FILE           a run of the new build; repeat for more\n"
		"      --fail-over PCT      exit 3 if a row is significantly worse, and that\n"
		"                           costs more than PCT percent of OLD\n",
	.examples = "  pd-decode perf.data | pd-symbolize -o new.pd\n"
		    "  pd-blockdiff old.pd new.pd | pd-format --hist\n"
		    "  pd-blockdiff -c delta-abs --sort sym old.pd new.pd\n"
		    "  pd-blockdiff --fail-over 1 --old=old.{1..5}.pd --new=new.{1..5}.pd\n",
	.groups = CLI_QUERY,
	.short_options = "c:s:",
	.long_options =
		(const struct option[]){
			{ "compute", required_argument, NULL, 'c' },
			{ "sort", required_argument, NULL, 's' },
			{ "by", required_argument, NULL, OPT_BY },
			{ "order", required_argument, NULL, OPT_ORDER },
			{ "old", required_argument, NULL, OPT_OLD },
			{ "new", required_argument, NULL, OPT_NEW },
			{ "fail-over", required_argument, NULL, OPT_FAIL_OVER },
			{ 0 },
		},
	.take = take,
	.inputs_optional = true,
};

static void settle_inputs(struct request *request, const struct cli *cli)
{
	const bool by_flag = request->runs[OLD].count || request->runs[NEW].count;
	if (by_flag && cli->inputs.count)
		cli_misuse("'%s' is neither old nor new; give each file its own --old or --new",
			   cli->inputs.items[0]);
	if (!by_flag && cli->inputs.count == SIDE_COUNT) {
		vec_push(&request->runs[OLD], cli->inputs.items[OLD]);
		vec_push(&request->runs[NEW], cli->inputs.items[NEW]);
	}
	size_t from_stdin = 0;
	for (enum side side = OLD; side <= NEW; side++) {
		if (!request->runs[side].count)
			cli_misuse(
				"name two sample streams, OLD and NEW, or several with --old and --new");
		vec_each(&request->runs[side], path)
			from_stdin += strcmp(*path, "-") == 0;
	}
	if (from_stdin > 1)
		cli_misuse("only one input can be standard input; try <(...) for the others");
}

static void settle_method(struct options *options)
{
	struct key_list *keys = &options->request.keys;
	if (options->request.method == METHOD_CYCLES) {
		if (keys->count)
			cli_misuse(
				"--sort needs -c delta, delta-abs, ratio or wdiff; blocks have --by and --order");
		return;
	}
	if (options->block_flag)
		cli_misuse("%s is for -c cycles; other methods have --sort", options->block_flag);
	for (size_t i = 0; i < keys->count; i++)
		if (key_is_of_branch(keys->keys[i]))
			cli_misuse("%s is a key of branches; compare those with -c cycles",
				   key_name(keys->keys[i]));
	if (!keys->count)
		*keys = (struct key_list){ .keys = { KEY_DSO, KEY_SYM }, .count = 2 };
	keys->across_runs = true;
}

static bool run(struct comparison *comparison, struct error *err)
{
	AUTO(output) *out = output_open(comparison->cli->output, err);
	if (!out)
		return false;
	if (comparison->request->gated)
		output_outlive_reader(out);
	const bool drawn = table_notes_are_drawn(out);
	comparison->quiet |= drawn;
	const bool compared = comparison->request->method == METHOD_CYCLES
				      ? block_diff(comparison, err)
				      : key_diff(comparison, err);
	if (!compared && drawn && !comparison->cli->quiet)
		vec_each(&comparison->table->notes, note)
			tell("%s", note->text);
	return compared && table_write(comparison->table, out, err);
}

int main(int argc, char **argv)
{
	process_prepare();
	struct options options = { 0 };
	AUTO(cli) *cli = cli_parse(&tool, &options, argc, argv);
	settle_method(&options);
	settle_inputs(&options.request, cli);

	AUTO(comparison) *comparison = comparison_new(&options.request, cli);
	struct error err = { 0 };
	const bool done = run(comparison, &err);
	vec_release(&options.request.runs[OLD]);
	vec_release(&options.request.runs[NEW]);
	if (!done)
		return cli_failure(&err);
	return comparison->regressed ? EXIT_REGRESSION : EXIT_SUCCESS;
}
