#include "tests/recorder/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#include "common/base/error.h"
#include "common/base/text.h"

static const char help[] =
	"Usage: recorder [OPTION]... PROGRAM [ARGUMENT]...\n"
	"Single-steps the first thread of an x86-64 PROGRAM, in an empty environment, and writes a\n"
	"perf.data whose true stacks are known. Needs neither perf nor privileges.\n"
	"\n"
	"Output:\n"
	"  -o, --output FILE       the recording (default perf.data)\n"
	"  --truth FILE            a twin recording: the same samples, with true call chains\n"
	"  --truth-text FILE       the true stacks, a line a sample: dso+0xOFFSET;..., root first\n"
	"  --no-build-ids          leave build-ids out\n"
	"\n"
	"What to step through (SYMBOL is in PROGRAM's own symbol table, not demangled):\n"
	"  --start SYMBOL          sample from here (default main; :exec is the loader's start).\n"
	"                          The loader runs at full speed; the rest of the way is stepped\n"
	"  --stop SYMBOL           end here (default: when the start returns; :exit is the end)\n"
	"  --skip SYMBOL           run this function, which must return, at full speed; repeatable\n"
	"  --max-steps N           end, and kill PROGRAM, after N instructions\n"
	"\n"
	"When to sample:\n"
	"  -e, --event EVENT       count instructions (default) or modelled cycles\n"
	"  -c, --every N           a sample every N of them (default 1: every instruction)\n"
	"  --jitter N              vary each interval by up to N either way\n"
	"  --seed N                for jitter and noise (default 1)\n"
	"  --samples N             replay the run as often as it takes to give N samples\n"
	"  --recordings N          write FILE.1 to FILE.N from the one run, with rising seeds\n"
	"\n"
	"What a sample holds:\n"
	"  -s, --stack BYTES       registers and a stack copy, as --call-graph dwarf,BYTES gives\n"
	"  -g, --call-chain        the true call chain\n"
	"  -b, --branches DEPTH    the last DEPTH taken branches, with types, predictions, cycles\n"
	"  --calls-only            only those that are calls, as -j any_call gives\n"
	"  --no-cycles             without cycles, as older processors give\n"
	"\n"
	"The model of cycles:\n"
	"  --instruction-cost N    of every instruction (default 1)\n"
	"  --divide-cost N         extra for a divide (default 20)\n"
	"  --mispredict-cost N     extra for the block after a mispredicted branch (default 0)\n"
	"  --cost SYMBOL[+HEX]:N   extra for the instruction at this place; repeatable\n"
	"  --noise N               0 to N extra for each block, drawn anew each time\n"
	"  --phase-noise N         likewise, but drawn once for 256 blocks in a row\n"
	"  --run-noise N           likewise, but drawn once for a whole recording\n"
	"\n"
	"A true stack changes at calls, returns, indirect jumps and signals. So a tail call replaces\n"
	"its caller, and longjmp keeps its callers until its last jump, whatever its CFI says.\n"
	"A signal handler is called by its restorer, and that by the interrupted instruction.\n"
	"\n"
	"Examples:\n"
	"  recorder -s 8192 --truth-text truth ./prog\n"
	"  pd-decode perf.data | pd-unwind --text | grep -v '^#' | cut -f10 | diff - truth\n"
	"\n"
	"  recorder -b 32 -g -c 200 --jitter 100 --samples 100000 -o old.data ./prog\n"
	"  recorder -b 32 -g -c 200 --jitter 100 --samples 100000 -o new.data --divide-cost 40 ./prog\n";

enum {
	OPT_TRUTH = 256,
	OPT_TRUTH_TEXT,
	OPT_NO_BUILD_IDS,
	OPT_START,
	OPT_STOP,
	OPT_SKIP,
	OPT_MAX_STEPS,
	OPT_JITTER,
	OPT_SEED,
	OPT_SAMPLES,
	OPT_RECORDINGS,
	OPT_CALLS_ONLY,
	OPT_NO_CYCLES,
	OPT_INSTRUCTION_COST,
	OPT_DIVIDE_COST,
	OPT_MISPREDICT_COST,
	OPT_COST,
	OPT_NOISE,
	OPT_PHASE_NOISE,
	OPT_RUN_NOISE,
};

static const struct option long_options[] = {
	{ "help", no_argument, NULL, 'h' },
	{ "output", required_argument, NULL, 'o' },
	{ "truth", required_argument, NULL, OPT_TRUTH },
	{ "truth-text", required_argument, NULL, OPT_TRUTH_TEXT },
	{ "no-build-ids", no_argument, NULL, OPT_NO_BUILD_IDS },
	{ "start", required_argument, NULL, OPT_START },
	{ "stop", required_argument, NULL, OPT_STOP },
	{ "skip", required_argument, NULL, OPT_SKIP },
	{ "max-steps", required_argument, NULL, OPT_MAX_STEPS },
	{ "event", required_argument, NULL, 'e' },
	{ "every", required_argument, NULL, 'c' },
	{ "jitter", required_argument, NULL, OPT_JITTER },
	{ "seed", required_argument, NULL, OPT_SEED },
	{ "samples", required_argument, NULL, OPT_SAMPLES },
	{ "recordings", required_argument, NULL, OPT_RECORDINGS },
	{ "stack", required_argument, NULL, 's' },
	{ "call-chain", no_argument, NULL, 'g' },
	{ "branches", required_argument, NULL, 'b' },
	{ "calls-only", no_argument, NULL, OPT_CALLS_ONLY },
	{ "no-cycles", no_argument, NULL, OPT_NO_CYCLES },
	{ "instruction-cost", required_argument, NULL, OPT_INSTRUCTION_COST },
	{ "divide-cost", required_argument, NULL, OPT_DIVIDE_COST },
	{ "mispredict-cost", required_argument, NULL, OPT_MISPREDICT_COST },
	{ "cost", required_argument, NULL, OPT_COST },
	{ "noise", required_argument, NULL, OPT_NOISE },
	{ "phase-noise", required_argument, NULL, OPT_PHASE_NOISE },
	{ "run-noise", required_argument, NULL, OPT_RUN_NOISE },
	{ 0 },
};

#define misuse(...) (tell(__VA_ARGS__), exit(2))

static uint64_t number(const char *text, uint64_t least, uint64_t most)
{
	uint64_t value;
	if (!parse_u64(text, &value) || value < least || value > most)
		misuse("'%s' is not a number from %" PRIu64 " to %" PRIu64, text, least, most);
	return value;
}

static struct planted_cost parse_cost(const char *text)
{
	const char *colon = strrchr(text, ':');
	if (!colon)
		misuse("--cost takes SYMBOL[+HEX]:N, not '%s'", text);
	struct planted_cost cost = { .cycles = number(colon + 1, 0, UINT16_MAX) };
	cost.symbol = xstrndup(text, colon - text);
	char *plus = strchr(cost.symbol, '+');
	if (plus) {
		*plus = '\0';
		if (!parse_hex(plus + 1, &cost.offset))
			misuse("--cost: '%s' is not a hexadecimal offset", plus + 1);
	}
	return cost;
}

static void take_cost(struct costs *costs, int key, const char *argument)
{
	switch (key) {
	case OPT_NO_CYCLES:
		costs->hidden = true;
		break;
	case OPT_INSTRUCTION_COST:
		costs->instruction = number(argument, 1, UINT16_MAX);
		break;
	case OPT_DIVIDE_COST:
		costs->divide = number(argument, 0, UINT16_MAX);
		break;
	case OPT_MISPREDICT_COST:
		costs->mispredict = number(argument, 0, UINT16_MAX);
		break;
	case OPT_COST:
		vec_push(&costs->planted, parse_cost(argument));
		break;
	case OPT_NOISE:
		costs->noise = number(argument, 0, UINT16_MAX);
		break;
	case OPT_PHASE_NOISE:
		costs->phase_noise = number(argument, 0, UINT16_MAX);
		break;
	case OPT_RUN_NOISE:
		costs->run_noise = number(argument, 0, UINT16_MAX);
		break;
	default:
		misuse("see --help");
	}
}

static void take(struct options *options, int key, const char *argument)
{
	switch (key) {
	case 'h':
		fputs(help, stdout);
		exit(EXIT_SUCCESS);
	case 'o':
		options->output = argument;
		break;
	case OPT_TRUTH:
		options->truth = argument;
		break;
	case OPT_TRUTH_TEXT:
		options->truth_text = argument;
		break;
	case OPT_NO_BUILD_IDS:
		options->no_build_ids = true;
		break;
	case OPT_START:
		options->start = argument;
		break;
	case OPT_STOP:
		options->stop = argument;
		break;
	case OPT_SKIP:
		vec_push(&options->skipped, argument);
		break;
	case OPT_MAX_STEPS:
		options->max_steps = number(argument, 1, UINT32_MAX);
		break;
	case 'e':
		options->count_cycles = !strcmp(argument, "cycles");
		if (!options->count_cycles && strcmp(argument, "instructions"))
			misuse("--event is instructions or cycles, not '%s'", argument);
		break;
	case 'c':
		options->every = number(argument, 1, UINT32_MAX);
		break;
	case OPT_JITTER:
		options->jitter = number(argument, 0, UINT32_MAX);
		break;
	case OPT_SEED:
		options->seed = number(argument, 0, UINT64_MAX);
		break;
	case OPT_SAMPLES:
		options->samples = number(argument, 1, UINT32_MAX);
		break;
	case OPT_RECORDINGS:
		options->recordings = number(argument, 1, UINT16_MAX);
		break;
	case 's':
		options->stack_size = number(argument, 8, 65000) & ~UINT64_C(7);
		break;
	case 'g':
		options->call_chain = true;
		break;
	case 'b':
		options->branch_depth = number(argument, 1, 1024);
		break;
	case OPT_CALLS_ONLY:
		options->calls_only = true;
		break;
	default:
		take_cost(&options->costs, key, argument);
	}
}

struct options options_parse(int argc, char **argv)
{
	struct options options = {
		.output = "perf.data",
		.start = "main",
		.max_steps = UINT32_MAX,
		.every = 1,
		.seed = 1,
		.costs = { .instruction = 1, .divide = 20 },
	};
	int key;
	while ((key = getopt_long(argc, argv, "+ho:e:c:s:gb:", long_options, NULL)) != -1)
		take(&options, key, optarg);
	options.command = argv + optind;

	if (optind == argc)
		misuse("name a program to record; see --help");
	if (options.jitter >= options.every)
		misuse("--jitter must be less than --every");
	if (options.stack_size && options.count_cycles)
		misuse("--stack needs --event instructions: stacks are copied before cycles are modelled");
	if ((options.calls_only || options.costs.hidden) && !options.branch_depth)
		misuse("--calls-only and --no-cycles need --branches");
	return options;
}

void options_release(struct options *options)
{
	vec_each(&options->costs.planted, cost)
		free(cost->symbol);
	vec_release(&options->costs.planted);
	vec_release(&options->skipped);
}
