#include "cmd/pd-aggregate/options.h"

#include "common/base/pattern.h"
#include "common/base/text.h"
#include "common/sample/perf_keys.h"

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
	OPTION_GROUP,
	OPTION_LEAD,
};

/* The plan, and what is needed only to complete it. */
struct options {
	struct plan *plan;
	struct key_list field_keys; /* those among --fields */
	bool keeps_default_keys; /* a list began with + */
	bool wants_all_fields;
};

/* As in perf, --sort and --fields each take both keys and the names of weights. */
static void take_names(struct options *options, const char *argument, bool are_fields)
{
	struct plan *plan = options->plan;
	struct key_list *keys = are_fields ? &options->field_keys : &plan->keys;
	const bool adds = *argument == '+';
	options->keeps_default_keys |= adds && !are_fields;
	options->wants_all_fields |= adds && are_fields;
	AUTO_FREE char *copy = xstrdup(argument + adds);
	for (char *rest = copy, *given; (given = strsep(&rest, ","));) {
		given += strspn(given, " ");
		const char *name = perf_key_translate(given);
		const bool is_weight =
			list_has_word("overhead period children", ' ', name) ||
			(are_fields &&
			 list_has_word("samples children_period branches cycles mispredicted", ' ',
				       name));
		struct error err = { 0 };
		if (!is_weight && !key_list_parse(keys, given, &err))
			cli_misuse("--%s: %s", are_fields ? "fields" : "sort", err.message);
		plan->children |= starts_with(name, "children");
		if (are_fields)
			buffer_printf(&plan->fields, "%s,", name);
	}
}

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
	struct options *options = context;
	struct plan *plan = options->plan;
	struct error err = { 0 };
	switch (key) {
	case 's':
	case 'F':
		take_names(options, argument, key == 'F');
		break;
	case 'H':
		plan->hierarchy = true;
		break;
	case OPTION_LEAD:
	case OPTION_GROUP:
		plan->group = true;
		plan->lead = argument ?: plan->lead;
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
	{ 'F', "fields", "KEYS",
	  "have only these columns shown, and the keys; they\n"
	  "may be keys, overhead, children, samples or period" },
	{ 'H', "hierarchy", NULL, "nest each key in the one before it, with subtotals" },
	{ OPTION_GROUP, "group", NULL, "put the events side by side" },
	{ OPTION_LEAD, "lead", "EVENT", "the same, in the order of this event" },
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
	.groups = CLI_TEXT | CLI_REPORT | CLI_TABLE,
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

static void add_keys(struct key_list *keys, const struct key_list *more)
{
	struct error err = { 0 };
	for (size_t i = 0; i < more->count; i++)
		if (!key_list_parse(keys, more->keys[i].name, &err))
			cli_misuse("--sort: %s", err.message);
}

static void settle_keys(const struct options *options, const char *defaults)
{
	struct key_list *keys = &options->plan->keys;
	const struct key_list given = *keys;
	const bool has_own =
		given.count || (options->field_keys.count && !options->wants_all_fields);
	keys->count = 0;
	if (!has_own || options->keeps_default_keys)
		key_list_parse(keys, defaults, &(struct error){ 0 });
	add_keys(keys, &given);
	add_keys(keys, &options->field_keys);
}

static void fill_defaults(const struct options *options)
{
	struct plan *plan = options->plan;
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
	if (!plan->annotate)
		settle_keys(options, keys);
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

static bool has_field(struct plan *plan, const char *name)
{
	return list_has_word(buffer_text(&plan->fields), ',', name);
}

/* --fields, --hierarchy and --group shape only the tables of samples and of branches. */
static void check_shape(struct plan *plan)
{
	const char *shape = plan->hierarchy ? "--hierarchy" : plan->group ? "--group" : NULL;
	const char *other = plan->annotate  ? "--annotate"
			    : plan->peek    ? "--peek"
			    : plan->samples ? "--samples"
					    : NULL;
	if (other && (shape || plan->fields.size))
		cli_misuse("%s has a layout of its own, and no use for %s", other,
			   shape ?: "--fields");
	if (shape && key_list_has(&plan->keys, "event"))
		cli_misuse("%s tells the events apart by itself; leave out the key event", shape);
	if (plan->hierarchy && plan->children)
		cli_misuse("--hierarchy adds rows up, and those of --children overlap; choose one");
	if (!plan->branches && (has_field(plan, "branches") || has_field(plan, "mispredicted") ||
				(has_field(plan, "cycles") && !plan->history)))
		cli_misuse("--fields: branches, cycles and mispredicted need -b");
	if (!plan->children && (has_field(plan, "children") || has_field(plan, "children_period")))
		cli_misuse("--fields: children contradicts --no-children");
}

static unsigned needs_of(const struct plan *plan)
{
	if (plan->annotate)
		return NEEDS_LINES | NEEDS_CODE;
	return plan->samples || plan->peek || plan->graph.style != GRAPH_NONE ? NEEDS_STACKS : 0;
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
	struct options options = { .plan = plan };
	struct cli *cli = cli_parse(&TOOL, &options, argc, argv);
	fill_defaults(&options);
	check_combination(plan, cli);
	check_shape(plan);
	if (options.wants_all_fields)
		plan->fields.size = 0;
	else if (plan->branches && has_field(plan, "samples"))
		buffer_add_text(&plan->fields, "branches,");
	*reading = cli_profile_options(cli);
	reading->keys = &plan->keys;
	reading->merge_events = plan->merge_events;
	reading->shows_callers = plan_shows_callers(plan);
	if (cli->asks_needs)
		cli_print_needs(profile_options_needs(reading) | needs_of(plan));
	return cli;
}
