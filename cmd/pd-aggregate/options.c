#include "cmd/pd-aggregate/options.h"

#include "common/base/pattern.h"
#include "common/base/text.h"

#define USUAL_TIME_QUANTUM 100000000

enum {
	OPTION_CHILDREN = CLI_FIRST_TOOL_KEY,
	OPTION_NO_CHILDREN,
	OPTION_HISTORY,
	OPTION_SAMPLES,
	OPTION_PEEK,
	OPTION_ANNOTATE,
	OPTION_UNFOLD,
	OPTION_MERGE_EVENTS,
	OPTION_TIME_QUANTUM,
	OPTION_FULL_PATHS,
	OPTION_ORDER,
	OPTION_TOP,
	OPTION_PERCENT_LIMIT,
};

static uint64_t parse_quantum(const char *argument)
{
	static const struct {
		const char *name;
		uint64_t per_second;
	} UNITS[] = {
		{ "", 1 }, { "s", 1 }, { "ms", 1000 }, { "us", 1000000 }, { "ns", 1000000000 }
	};
	size_t digits = strspn(argument, "0123456789.");
	AUTO_FREE char *number = xstrndup(argument, digits);
	uint64_t scaled;
	for (size_t i = 0; i < ARRAY_SIZE(UNITS); i++)
		if (!strcmp(argument + digits, UNITS[i].name) && parse_seconds(number, &scaled) &&
		    scaled >= UNITS[i].per_second)
			return scaled / UNITS[i].per_second;
	cli_misuse("--time-quantum: '%s' is not a length of time, such as 1s, 100ms, 50us or 500ns",
		   argument);
}

/* In `-g fractal,0.5` the word after -g is its argument; in `-g saved.pd` it is an input. */
static bool is_graph_spec(const char *word)
{
	struct graph_spec scratch = GRAPH_SPEC_DEFAULT;
	struct error err = { 0 };
	return word[0] != '-' && (graph_spec_parse(&scratch, word, &err) || strchr(word, ',')) &&
	       !strchr(word, '/');
}

static const char *parse_peek(const struct plan *plan, const char *argument)
{
	if (plan->peek)
		cli_misuse("--peek is given twice; join the patterns, as in '%s|%s'", plan->peek,
			   argument);
	regex_t pattern;
	struct error err = { 0 };
	if (!pattern_compile(&pattern, argument, &err))
		cli_misuse("--peek: %s", err.message);
	regfree(&pattern);
	return argument;
}

static void take(void *context, int key, const char *argument, struct cli *cli)
{
	static const char *const ORDERS[] = { "weight", "key" };
	struct plan *plan = context;
	struct error err = { 0 };
	switch (key) {
	case 's':
		if (!key_list_parse(&plan->keys, argument, &err))
			cli_misuse("--sort: %s", err.message);
		break;
	case 'g':
		argument = argument ? argument : cli_next_word_if(cli, is_graph_spec);
		if (!graph_spec_parse(&plan->graph, argument ? argument : "", &err))
			cli_misuse("-g: %s", err.message);
		break;
	case 'G':
		graph_spec_parse(&plan->graph, "caller", &err);
		break;
	case 'b':
		plan->branches = true;
		break;
	case OPTION_CHILDREN:
	case OPTION_NO_CHILDREN:
		plan->children = key == OPTION_CHILDREN;
		break;
	case OPTION_HISTORY:
		plan->history = true;
		break;
	case OPTION_SAMPLES:
		plan->samples = true;
		break;
	case OPTION_PEEK:
		plan->peek = parse_peek(plan, argument);
		break;
	case OPTION_ANNOTATE:
		plan->annotate = true;
		break;
	case OPTION_UNFOLD:
		plan->unfold = true;
		break;
	case OPTION_MERGE_EVENTS:
		plan->merge_events = true;
		break;
	case OPTION_TIME_QUANTUM:
		plan->keys.style.time_quantum = parse_quantum(argument);
		break;
	case OPTION_FULL_PATHS:
		plan->keys.style.full_source_paths = true;
		break;
	case OPTION_ORDER:
		plan->in_key_order = cli_choice("--order", argument, ORDERS, ARRAY_SIZE(ORDERS));
		break;
	case OPTION_TOP:
		plan->top = cli_number("--top", argument, 1, UINT32_MAX);
		break;
	case OPTION_PERCENT_LIMIT:
		plan->percent_limit = cli_percent("--percent-limit", argument);
		break;
	default: /* -n: the samples column is always there */
		break;
	}
}

static const struct cli_option OPTIONS[] = {
	{ 's', "sort", "KEYS", "group by these; the default is comm,dso,sym" },
	{ OPTION_ORDER, "order", "weight|key",
	  "list the heaviest rows first (the default), or go by\n"
	  "key, with bars, for a timeline or a histogram" },
	{ OPTION_CHILDREN, "children", NULL, "add each row's weight with all that it calls" },
	{ OPTION_NO_CHILDREN, "no-children", NULL, "do not (the default)" },
	{ 'g', "call-graph", "[=SPEC]",
	  "add call trees. SPEC is any of, joined by commas:\n"
	  "graph|fractal|flat|folded|none, THRESHOLD, LIMIT,\n"
	  "caller|callee, function|srcline|address, branch,\n"
	  "percent|period|count" },
	{ 'G', "inverted", NULL, "the same as -g caller" },
	{ OPTION_PEEK, "peek", "REGEX", "show the callers and callees of matching functions" },
	{ OPTION_ANNOTATE, "annotate", NULL,
	  "list the instructions of the functions of -S, or of\n"
	  "the hottest few; needs pd-symbolize --code" },
	{ OPTION_UNFOLD, "unfold", NULL, "draw their cold stretches too" },
	{ 'b', "branch-stack", NULL, "count single branches instead of samples" },
	{ OPTION_HISTORY, "branch-history", NULL,
	  "call trees of the branches that led to each sample" },
	{ OPTION_SAMPLES, "samples", NULL, "write combined samples instead of a table" },
	{ OPTION_MERGE_EVENTS, "merge-events", NULL, "add up like events of different core types" },
	{ OPTION_TIME_QUANTUM, "time-quantum", "TIME",
	  "the step of the time key; the default is 100ms" },
	{ OPTION_FULL_PATHS, "full-source-path", NULL, "show whole paths of source files" },
	{ OPTION_TOP, "top", "N", "show only each event's N heaviest rows" },
	{ OPTION_PERCENT_LIMIT, "percent-limit", "PCT", "leave out rows below this percentage" },
	{ 'n', "show-nr-samples", NULL, "accepted; the samples column is always there" },
	{ 0 },
};

static const struct cli_tool TOOL = {
	.usage = "Usage: pd-aggregate [OPTION]... [FILE]...\n"
		 "Group samples into a table or call trees, or merge them into a compact stream.\n",
	.examples =
		"  pd-decode perf.data | pd-aggregate --sort comm,dso\n"
		"  pd-decode perf.data | pd-unwind | pd-symbolize | pd-aggregate --children -g\n"
		"  pd-decode perf.data | pd-symbolize | pd-aggregate --branch-history\n"
		"  pd-decode perf.data | pd-symbolize --code | pd-aggregate --annotate -S main\n"
		"  pd-aggregate --peek '^malloc$' run.pd\n"
		"  pd-aggregate --sort @tenant,@bytes:log2 --where 'comm ~ ^nginx' run.pd\n"
		"  pd-aggregate --sort time --order key --time +1,+3 run.pd\n"
		"  pd-aggregate --samples -o week.pd monday.pd tuesday.pd\n",
	.groups = CLI_TEXT | CLI_REPORT,
	.options = OPTIONS,
	.take = take,
};

/* The function that is peeked at must be a key, and is a row's `sym` even if it is inlined. */
static void key_by_function(struct key_list *keys)
{
	struct error err = { 0 };
	if (!key_list_has(keys, "inline") && !key_list_parse(keys, "sym", &err))
		cli_misuse("--sort: %s", err.message);
	struct key innermost;
	key_parse(&innermost, "inline", &err);
	for (size_t i = 0; !key_list_has(keys, "inline") && i < keys->count; i++)
		if (!strcmp(keys->keys[i].name, "sym"))
			keys->keys[i].type = innermost.type;
}

static void fill_defaults(struct plan *plan)
{
	struct graph_spec *graph = &plan->graph;
	plan->history |= graph->branch;
	if (plan->history && graph->style == GRAPH_UNSET)
		graph->style = GRAPH_TREE;
	if (graph->style == GRAPH_UNSET)
		graph->style = GRAPH_NONE;
	if (graph->order == ORDER_UNSET)
		graph->order = plan->children && !plan->history ? ORDER_CALLER : ORDER_CALLEE;
	if (graph->caption == CAPTION_UNSET)
		graph->caption = plan->history ? CAPTION_SRCLINE : CAPTION_FUNCTION;

	const char *keys = plan->branches ? "comm,dso_from,symbol_from,dso_to,symbol_to"
			   : plan->peek	  ? "sym"
			   : plan->history && !plan->samples ? "srcline,sym,dso"
							     : "comm,dso,sym";
	plan->keys.style.time_quantum = plan->keys.style.time_quantum ?: USUAL_TIME_QUANTUM;
	if (!plan->keys.count && !plan->annotate)
		key_list_parse(&plan->keys, keys, &(struct error){ 0 });
	if (plan->peek)
		key_by_function(&plan->keys);
}

static void refuse_if(bool given, const char *flag, const char *report)
{
	if (given)
		cli_misuse("%s makes a table of its own, and has no use for %s", report, flag);
}

static void check_own_table(const struct plan *plan, const char *report)
{
	refuse_if(plan->history, "--branch-history", report);
	refuse_if(plan->graph.style != GRAPH_NONE, "-g", report);
	refuse_if(plan->samples, "--samples", report);
	refuse_if(plan->in_key_order, "--order key", report);
}

static void check_annotate(const struct plan *plan, const struct cli *cli)
{
	check_own_table(plan, "--annotate");
	refuse_if(plan->peek, "--peek", "--annotate");
	refuse_if(plan->keys.count, "--sort", "--annotate");
	refuse_if(plan->children, "--children", "--annotate");
	if (plan->branches)
		cli_misuse("--annotate uses the branches wherever samples have them; leave out -b");
	if (name_filter_uses(cli->filter, FILTER_HIDE))
		cli_misuse("--annotate shows where samples were taken, and --hide would move them");
}

static void check_combination(const struct plan *plan, const struct cli *cli)
{
	if (plan->annotate)
		check_annotate(plan, cli);
	else if (plan->unfold)
		cli_misuse("--unfold is only for --annotate");
	if (plan->peek) {
		check_own_table(plan, "--peek");
		refuse_if(plan->branches, "-b", "--peek");
	}
	if (plan->branches && !plan->samples && cli->weight.kind)
		cli_misuse("-b counts each branch as 1, so it has no use for --weight");
	bool graph = plan->graph.style != GRAPH_NONE;
	if (plan->branches && (plan->history || plan->children || graph))
		cli_misuse(
			"-b counts single branches, which have no callers; for paths, use --branch-history alone");
	for (size_t i = 0; i < plan->keys.count; i++)
		if (key_is_of_branch(&plan->keys.keys[i]) && !plan->branches)
			cli_misuse("--sort: the key %s needs -b", plan->keys.keys[i].name);
	if (plan->samples &&
	    (plan->children || (graph && !plan->history) || plan->top || plan->percent_limit > 0))
		cli_misuse(
			"--samples writes no table, so --children, -g, --top and --percent-limit belong to a later pd-aggregate");
	if (plan->samples && plan->in_key_order)
		cli_misuse("--samples writes no table, so --order belongs to a later pd-aggregate");
}

struct cli *options_parse(struct plan *plan, struct profile_options *reading, int argc, char **argv)
{
	*plan = (struct plan){ .graph = GRAPH_SPEC_DEFAULT };
	struct cli *cli = cli_parse(&TOOL, plan, argc, argv);
	fill_defaults(plan);
	check_combination(plan, cli);
	*reading = cli_profile_options(cli);
	reading->keys = &plan->keys;
	reading->merge_events = plan->merge_events;
	reading->shows_callers = plan_shows_callers(plan);
	return cli;
}
