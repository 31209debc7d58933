/* The command line that all the tools share. A tool describes only its own options:
 *
 *	AUTO(cli) *cli = cli_parse(&tool, &options, argc, argv);
 *	struct error err = { 0 };
 *	return run(cli, &options, &err) ? EXIT_SUCCESS : cli_failure(&err);
 */
#ifndef PD_CLI_H
#define PD_CLI_H
#include "common/binaries/search_paths.h"
#include "common/profile/profile.h"
#include "common/stream/filter.h"

#define EXIT_USAGE 2

/* Every tool has --help, --version, -q, -o, --strict and the selection flags. These add more. */
enum cli_groups {
	CLI_TEXT = 1 << 0, /* --text */
	CLI_BINARIES = 1 << 1, /* --symfs, --search */
	CLI_REPORT = 1 << 2, /* --dsos (-d), --symbols (-S), --focus, --ignore, --hide, --weight,
				--needs */
	CLI_TABLE = 1 << 3, /* --hold-notes */
};

/* A tool numbers its options that have no letter from here. */
#define CLI_FIRST_TOOL_KEY 512

struct cli;

/* One row makes an option's long name, its letter and its lines of --help. */
struct cli_option {
	int key; /* its letter, or a number from CLI_FIRST_TOOL_KEY on */
	const char *name; /* NULL makes `help` a heading */
	const char
		*argument; /* as --help calls it; NULL for none, and "[=NAME]" if it is optional */
	const char *help; /* may have several lines */
};

struct cli_tool {
	const char *usage, *examples; /* what --help prints before and after the options */
	unsigned groups; /* enum cli_groups */
	const struct cli_option *options; /* ends with a zeroed row */
	/* Called for each of the tool's options. Rejects one with cli_misuse(). */
	void (*take)(void *options, int key, const char *argument, struct cli *cli);
	/* With no file named and a terminal on standard input, read this. If NULL, that is misuse.
	 */
	const char *terminal_input;
	/* The tool decides what no file means, so `inputs` may be empty. */
	bool inputs_optional;
};

struct cli {
	VEC(const char *) inputs; /* "-" if none was named */
	const char *output; /* -o, or NULL */
	bool quiet, strict, text;
	bool holds_notes;
	bool asks_needs; /* the tool is to call cli_print_needs(), and read nothing */
	struct selection *selection;
	struct conditions *conditions;
	struct name_filter *filter;
	struct weight weight;
	bool has_weight;
	struct search_paths search_paths;
	/* Private. */
	int argc;
	char **argv;
};

/* Exits with 0 after --help or --version, and with EXIT_USAGE on misuse. */
struct cli *cli_parse(const struct cli_tool *tool, void *options, int argc, char **argv);
void cli_free(struct cli *cli);
DEFINE_AUTO(cli)

/* Prints one line and exits with EXIT_USAGE. */
_Noreturn void cli_misuse(const char *format, ...) PRINTF_LIKE(1, 2);
/* Prints a word for each of enum needs that is set, and exits. */
_Noreturn void cli_print_needs(unsigned needs);
/* Reports the error, and returns the exit status. */
int cli_failure(const struct error *err);

/* For take(). Each calls cli_misuse(), naming `flag`, on a bad argument. */
uint64_t cli_number(const char *flag, const char *argument, uint64_t least, uint64_t most);
double cli_percent(const char *flag, const char *argument); /* 0 to 100, with or without % */
size_t cli_choice(const char *flag, const char *argument, const char *const *names, size_t count);
/* For an option whose argument is optional: takes the next word if `suits` says that it is one. */
const char *cli_next_word_if(struct cli *cli, bool (*suits)(const char *word));

/* The shared options, as the layers below take them. These borrow from `cli`. */
struct inputs cli_inputs(const struct cli *cli);
struct filter_files cli_filter_files(const struct cli *cli);
struct profile_options cli_profile_options(const struct cli *cli);

#endif
