/* What pd-format's own flags ask for. */
#ifndef PD_FORMAT_OPTIONS_H
#define PD_FORMAT_OPTIONS_H
#include "common/cli/cli.h"

enum format {
	FORMAT_REPORT, /* no flag */
	FORMAT_CSV,
	FORMAT_MARKDOWN,
	FORMAT_JSON,
	FORMAT_FOLDED,
	FORMAT_FLAMEGRAPH,
	FORMAT_PPROF,
	FORMAT_SPEEDSCOPE,
	FORMAT_SCRIPT,
	FORMAT_COUNT,
};

enum weight {
	WEIGHT_PERIOD,
	WEIGHT_SAMPLES,
};

enum colouring {
	COLOUR_AUTO,
	COLOUR_ALWAYS,
	COLOUR_NEVER,
};

struct options {
	enum format format;
	/* For samples. */
	enum weight weight;
	bool reverse;
	const char *base, *title;
	/* For tables. */
	size_t top; /* 0: every row */
	double percent_limit;
	size_t width; /* 0: the terminal's */
	enum colouring colouring;
	bool hist;
	/* Private. */
	unsigned given;
};

/* Exits with EXIT_USAGE on misuse, which includes a flag that the format has no use for. */
struct cli *options_parse(struct options *options, int argc, char **argv);

/* The format's flag, without its dashes. */
const char *format_name(enum format format);

/* Exit with EXIT_USAGE, saying what to run instead, if the flags do not suit that kind of input. */
void options_expect_table(const struct options *options, const char *input);
void options_expect_samples(const struct options *options, const char *input);

#endif
