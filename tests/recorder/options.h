/* The recorder's command line. Strings are borrowed from argv. */
#ifndef PD_RECORDER_OPTIONS_H
#define PD_RECORDER_OPTIONS_H
#include "common/base/vec.h"

/* For --start and --stop. No C symbol is spelled like these. */
#define START_AT_EXEC ":exec"
#define STOP_AT_EXIT ":exit"

/* A --cost. */
struct planted_cost {
	char *symbol;
	uint64_t offset, cycles;
};

/* In modelled cycles; --help explains each. */
struct costs {
	uint64_t instruction, divide, mispredict;
	uint64_t noise, phase_noise, run_noise;
	VEC(struct planted_cost) planted;
	bool hidden; /* --no-cycles */
};

struct options {
	char **command;
	const char *output, *truth, *truth_text;

	const char *start, *stop; /* stop is NULL for "when start returns" */
	VEC(const char *) skipped;
	uint64_t max_steps;

	bool count_cycles;
	uint64_t every, jitter, seed;
	uint64_t samples; /* 0: as many as one pass over the trace gives */
	uint64_t recordings; /* 0: one, whose name has no number */

	uint64_t stack_size, branch_depth;
	bool call_chain, calls_only, no_build_ids;
	struct costs costs;
};

/* Exits with 0 after --help, and with 2 on misuse. */
struct options options_parse(int argc, char **argv);
void options_release(struct options *options);

#endif
