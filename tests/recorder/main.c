/* Records a program without perf, and knows the truth about every sample. See --help. */
#include <inttypes.h>

#include "tests/recorder/replay.h"

static bool run(const struct options *options, struct error *err)
{
	AUTO(trace) *trace = trace_record(options, err);
	if (!trace)
		return false;
	if (!options->recordings)
		return replay_trace(trace, options, options->seed, "", err);
	for (uint64_t i = 0; i < options->recordings; i++) {
		AUTO_FREE char *suffix = xasprintf(".%" PRIu64, i + 1);
		if (!replay_trace(trace, options, options->seed + i, suffix, err))
			return false;
	}
	return true;
}

int main(int argc, char **argv)
{
	struct options options = options_parse(argc, argv);
	struct error err = { 0 };
	const bool done = run(&options, &err);
	if (!done)
		tell("%s", err.message);
	options_release(&options);
	return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
