#include "common/cli/cli.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/cli/stages.h"

enum shared_key {
	OPTION_VERSION = 256,
	OPTION_STRICT,
	OPTION_TEXT,
	OPTION_SYMFS,
	OPTION_SEARCH,
	OPTION_WHERE,
	OPTION_WEIGHT,
	OPTION_NEEDS,
	OPTION_HOLD_NOTES,
	OPTION_SELECT, /* plus an enum selection_field */
	OPTION_FILTER = OPTION_SELECT + SELECT_FIELD_COUNT, /* plus an enum name_filter_part */
};

static const struct shared_option {
	unsigned group; /* 0: every tool */
	char letter; /* given up if the tool wants it */
	struct cli_option option;
} SHARED[] = {
	{ CLI_BINARIES,
	  0,
	  { OPTION_SYMFS, "symfs", "DIR", "look under this root first; may be repeated" } },
	{ CLI_BINARIES,
	  0,
	  { OPTION_SEARCH, "search", "DIR",
	    "also look here, by build-id or name; may be repeated" } },
	{ CLI_REPORT,
	  'd',
	  { OPTION_FILTER + FILTER_DSOS, "dsos", "LIST", "show only these binaries" } },
	{ CLI_REPORT,
	  'S',
	  { OPTION_FILTER + FILTER_SYMBOLS, "symbols", "LIST", "show only these functions" } },
	{ CLI_REPORT,
	  0,
	  { OPTION_FILTER + FILTER_FOCUS, "focus", "REGEX",
	    "show only stacks with a matching function" } },
	{ CLI_REPORT,
	  0,
	  { OPTION_FILTER + FILTER_IGNORE, "ignore", "REGEX",
	    "leave out stacks with a matching function" } },
	{ CLI_REPORT,
	  0,
	  { OPTION_FILTER + FILTER_HIDE, "hide", "REGEX",
	    "take matching functions out of stacks" } },
	{ CLI_REPORT,
	  0,
	  { OPTION_WEIGHT, "weight", "WHAT",
	    "weigh samples by period (default), samples or @LABEL" } },
	{ CLI_REPORT,
	  0,
	  { OPTION_NEEDS, "needs", NULL, "only say what this report needs of earlier stages" } },
	{ CLI_TABLE,
	  0,
	  { OPTION_HOLD_NOTES, "hold-notes", NULL,
	    "leave the table's notes for pd-format to show" } },
	{ 0,
	  0,
	  { OPTION_SELECT + SELECT_EVENT, "event", "LIST", "keep only samples of these events" } },
	{ 0,
	  'c',
	  { OPTION_SELECT + SELECT_COMM, "comms", "LIST", "... of threads with these names" } },
	{ 0, 0, { OPTION_SELECT + SELECT_PID, "pid", "LIST", "... of these processes" } },
	{ 0, 0, { OPTION_SELECT + SELECT_TID, "tid", "LIST", "... of these threads" } },
	{ 0,
	  'C',
	  { OPTION_SELECT + SELECT_CPU, "cpu", "LIST", "... on these CPUs, such as 0,2-3" } },
	{ 0,
	  0,
	  { OPTION_SELECT + SELECT_TIME, "time", "SPAN",
	    "... in START,STOP seconds, either left out or +N from\n"
	    "the first sample; or in a part: 0%-10%, 10%/2" } },
	{ 0,
	  0,
	  { OPTION_WHERE, "where", "TEST",
	    "... that pass KEY OP VALUE, such as '@bytes >= 512'" } },
	{ CLI_TEXT,
	  0,
	  { OPTION_TEXT, "text", NULL, "write samples as text, even into a pipe or file" } },
	{ 0, 'i', { 'i', "input", "FILE", "read FILE, as if it were named on its own" } },
	{ 0, 'o', { 'o', "output", "FILE", "write FILE, whole or not at all" } },
	{ 0,
	  0,
	  { OPTION_STRICT, "strict", NULL, "fail on damaged input instead of salvaging it" } },
	{ 0, 'q', { 'q', "quiet", NULL, "print no warnings" } },
	{ 0, 'h', { 'h', "help", NULL, "print this help" } },
	{ 0, 0, { OPTION_VERSION, "version", NULL, "print the version" } },
};

#define HELP_COLUMN 27

struct parser {
	struct buffer letters;
	VEC(struct option) words;
};

_Noreturn void cli_misuse(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *message = xvasprintf(format, args);
	va_end(args);
	tell("%s", message);
	_exit(EXIT_USAGE);
}

int cli_failure(const struct error *err)
{
	tell("%s", err->message);
	return err->is_misuse ? EXIT_USAGE : EXIT_FAILURE;
}

static _Noreturn void exit_after_printing(void)
{
	if ((fflush(stdout) || ferror(stdout)) && errno != EPIPE) {
		tell("cannot write standard output: %s", strerror(errno));
		_exit(EXIT_FAILURE);
	}
	_exit(EXIT_SUCCESS);
}

_Noreturn void cli_print_needs(unsigned needs)
{
	static const struct {
		enum needs needs;
		const char *word;
	} WORDS[] = { { NEEDS_CALLERS, "callers" }, { NEEDS_NAMES, "names" },
		      { NEEDS_LINES, "lines" },	    { NEEDS_CODE, "code" },
		      { NEEDS_TABLE, "table" },	    { NEEDS_FILE, "file" } };
	for (size_t i = 0; i < ARRAY_SIZE(WORDS); i++)
		if ((needs & WORDS[i].needs) == WORDS[i].needs)
			puts(WORDS[i].word);
	exit_after_printing();
}

static bool offers(const struct cli_tool *tool, const struct shared_option *shared)
{
	return (tool->groups & shared->group) == shared->group;
}

static char own_letter(const struct cli_option *option)
{
	return option->key < OPTION_VERSION ? (char)option->key : '\0';
}

static char letter_of(const struct cli_tool *tool, const struct shared_option *shared)
{
	for (const struct cli_option *own = tool->options; own->help; own++)
		if (own->key == shared->letter)
			return '\0';
	return shared->letter;
}

static void print_option(const struct cli_option *option, char letter)
{
	if (!option->name) {
		printf("%s\n", option->help);
		return;
	}
	const char *argument = option->argument ?: "";
	int width = letter ? printf("  -%c, ", letter) : printf("      ");
	width += printf("--%s%s%s", option->name, *argument && *argument != '[' ? " " : "",
			argument);
	for (const char *line = option->help, *end = line; *end; line = end + 1, width = 0) {
		end = strchrnul(line, '\n');
		printf("%*s%.*s\n", HELP_COLUMN - width, "", (int)(end - line), line);
	}
}

static void print_keys(void)
{
	AUTO_BUFFER of_samples = { 0 };
	AUTO_BUFFER of_branches = { 0 };
	keys_list_names(&of_samples, false, " ");
	keys_list_names(&of_branches, true, " ");
	printf("\nKeys of samples, of their labels and of their branches:\n  %s\n  @NAME @NAME:log2\n  %s\n",
	       buffer_text(&of_samples), buffer_text(&of_branches));
}

static _Noreturn void print_help(const struct cli_tool *tool)
{
	printf("%s\nOptions:\n", tool->usage);
	for (const struct cli_option *own = tool->options; own->help; own++)
		print_option(own, own_letter(own));
	for (size_t i = 0; i < ARRAY_SIZE(SHARED); i++)
		if (offers(tool, &SHARED[i]))
			print_option(&SHARED[i].option, letter_of(tool, &SHARED[i]));
	print_keys();
	printf("\nExamples:\n%s", tool->examples);
	exit_after_printing();
}

/* Of two rows with one name, the first counts. */
static void add_option(struct parser *parser, const struct cli_option *option, char letter)
{
	vec_each(&parser->words, word)
		if (!strcmp(word->name, option->name))
			return;
	const int has_argument = !option->argument	    ? no_argument
				 : *option->argument == '[' ? optional_argument
							    : required_argument;
	vec_push(&parser->words, (struct option){ option->name, has_argument, NULL, option->key });
	if (letter)
		buffer_printf(&parser->letters, "%c%.*s", letter, has_argument, "::");
}

static void list_options(struct parser *parser, const struct cli_tool *tool)
{
	buffer_add_char(&parser->letters, ':');
	for (const struct cli_option *own = tool->options; own->help; own++)
		if (own->name)
			add_option(parser, own, own_letter(own));
	for (size_t i = 0; i < ARRAY_SIZE(SHARED); i++)
		if (offers(tool, &SHARED[i]))
			add_option(parser, &SHARED[i].option, letter_of(tool, &SHARED[i]));
	vec_push(&parser->words, (struct option){ 0 });
}

static const struct cli_option *find_shared(const struct cli_tool *tool, int key)
{
	for (size_t i = 0; i < ARRAY_SIZE(SHARED); i++)
		if (offers(tool, &SHARED[i]) &&
		    (key == SHARED[i].option.key || key == letter_of(tool, &SHARED[i])))
			return &SHARED[i].option;
	return NULL;
}

static void take_shared(struct cli *cli, const struct cli_tool *tool,
			const struct cli_option *option, const char *argument)
{
	struct error err = { 0 };
	switch (option->key) {
	case 'h':
		print_help(tool);
	case OPTION_VERSION:
		printf("%s %s\n", program_invocation_short_name, PD_VERSION);
		exit_after_printing();
	case 'i':
		vec_push(&cli->inputs, argument);
		break;
	case 'o':
		cli->output = argument;
		break;
	case 'q':
		cli->quiet = cli->search_paths.quiet = true;
		break;
	case OPTION_STRICT:
		cli->strict = true;
		break;
	case OPTION_TEXT:
		cli->text = true;
		break;
	case OPTION_NEEDS:
		cli->asks_needs = true;
		break;
	case OPTION_HOLD_NOTES:
		cli->holds_notes = true;
		break;
	case OPTION_WHERE:
		conditions_add(&cli->conditions, argument, &err);
		break;
	case OPTION_WEIGHT:
		cli->has_weight = weight_parse(&cli->weight, argument, &err);
		break;
	case OPTION_SYMFS:
		vec_push(&cli->search_paths.symfs, argument);
		break;
	case OPTION_SEARCH:
		vec_push(&cli->search_paths.folders, argument);
		break;
	default:
		if (option->key >= OPTION_FILTER)
			name_filter_add(&cli->filter, option->key - OPTION_FILTER, argument, &err);
		else
			selection_add(&cli->selection, option->key - OPTION_SELECT, argument, &err);
	}
	if (error_is_set(&err))
		cli_misuse("--%s: %s", option->name, err.message);
}

static bool stage_takes(const struct stage *stage, const char *flag)
{
	bool takes = list_has_word(stage->flags, ' ', flag);
	for (const struct shared_option *shared = SHARED; shared < SHARED + ARRAY_SIZE(SHARED);
	     shared++)
		if ((stage->groups & shared->group) == shared->group)
			takes |= flag[1] == '-' ? !strcmp(flag + 2, shared->option.name)
						: flag[1] == shared->letter;
	return takes;
}

/* Exits if the flag, as in -s or --sort, is another stage's. */
static void redirect(const char *flag)
{
	AUTO_BUFFER owners = { 0 };
	for (const struct stage *stage = STAGES; stage->name; stage++)
		if (stage_takes(stage, flag))
			buffer_printf(&owners, "%s%s", owners.size ? " or " : "", stage->name);
	if (owners.size)
		cli_misuse(
			"%s is another stage's option; give it to %s, or let pd-report build the pipeline",
			flag, buffer_text(&owners));
}

static _Noreturn void reject_option(int key, const char *word, const char *letters)
{
	const char *tool = program_invocation_short_name;
	if (key == ':')
		cli_misuse("%s needs an argument; see `%s --help`", word, tool);
	/* Within a bundle of letters, `word` is still the one before. */
	const bool is_letter = optopt && optopt < OPTION_VERSION && !strchr(letters + 1, optopt);
	AUTO_FREE char *flag =
		is_letter ? xasprintf("-%c", optopt) : xstrndup(word, strcspn(word, "="));
	if (optopt && !is_letter && starts_with(flag, "--"))
		cli_misuse("%s takes no argument; see `%s --help`", flag, tool);
	if (is_letter || !optopt)
		redirect(flag);
	if (optopt)
		cli_misuse("unknown option -%c; see `%s --help`", optopt, tool);
	cli_misuse("unknown or ambiguous option %s; see `%s --help`", word, tool);
}

static void choose_inputs(struct cli *cli, const struct cli_tool *tool)
{
	for (int i = optind; i < cli->argc; i++)
		vec_push(&cli->inputs, cli->argv[i]);
	if (cli->inputs.count || tool->inputs_optional || cli->asks_needs)
		return;
	const char *input = isatty(STDIN_FILENO) ? tool->terminal_input : "-";
	if (!input)
		cli_misuse("no input: name a file or pipe one in, as in `pd-decode perf.data | %s`",
			   program_invocation_short_name);
	vec_push(&cli->inputs, input);
}

struct cli *cli_parse(const struct cli_tool *tool, void *options, int argc, char **argv)
{
	struct cli *cli = xcalloc(1, sizeof(*cli));
	cli->argc = argc;
	cli->argv = argv;
	struct parser parser = { 0 };
	list_options(&parser, tool);

	optind = 0;
	for (int key; (key = getopt_long(argc, argv, buffer_text(&parser.letters),
					 parser.words.items, NULL)) != -1;) {
		if (key == '?' || key == ':')
			reject_option(key, argv[optind - 1], buffer_text(&parser.letters));
		const struct cli_option *shared = find_shared(tool, key);
		if (shared)
			take_shared(cli, tool, shared, optarg);
		else
			tool->take(options, key, optarg, cli);
	}
	buffer_release(&parser.letters);
	vec_release(&parser.words);
	choose_inputs(cli, tool);
	return cli;
}

void cli_free(struct cli *cli)
{
	if (!cli)
		return;
	vec_release(&cli->inputs);
	vec_release(&cli->search_paths.symfs);
	vec_release(&cli->search_paths.folders);
	selection_free(cli->selection);
	conditions_free(cli->conditions);
	name_filter_free(cli->filter);
	free(cli);
}

uint64_t cli_number(const char *flag, const char *argument, uint64_t least, uint64_t most)
{
	uint64_t number;
	if (!parse_u64(argument, &number) || number < least || number > most)
		cli_misuse("%s: '%s' is not a whole number from %" PRIu64 " to %" PRIu64, flag,
			   argument, least, most);
	return number;
}

double cli_percent(const char *flag, const char *argument)
{
	size_t size = strlen(argument);
	AUTO_FREE char *digits = xstrndup(argument, size - (size && argument[size - 1] == '%'));
	double percent;
	if (!parse_double(digits, &percent) || percent < 0 || percent > 100)
		cli_misuse("%s: '%s' is not a percentage from 0 to 100", flag, argument);
	return percent;
}

size_t cli_choice(const char *flag, const char *argument, const char *const *names, size_t count)
{
	AUTO_BUFFER choices = { 0 };
	for (size_t i = 0; i < count; i++) {
		if (!strcmp(argument, names[i]))
			return i;
		buffer_printf(&choices, "%s%s", i ? ", " : "", names[i]);
	}
	cli_misuse("%s: '%s' is not one of %s", flag, argument, buffer_text(&choices));
}

const char *cli_next_word_if(struct cli *cli, bool (*suits)(const char *word))
{
	return optind < cli->argc && suits(cli->argv[optind]) ? cli->argv[optind++] : NULL;
}

struct inputs cli_inputs(const struct cli *cli)
{
	return (struct inputs){ cli->inputs.items, cli->inputs.count, cli->selection,
				cli->conditions,   cli->strict,	      cli->quiet };
}

struct filter_files cli_filter_files(const struct cli *cli)
{
	return (struct filter_files){ cli_inputs(cli), cli->output, cli->text };
}

struct profile_options cli_profile_options(const struct cli *cli)
{
	return (struct profile_options){ .inputs = cli_inputs(cli),
					 .filter = cli->filter,
					 .weight = cli->weight };
}
