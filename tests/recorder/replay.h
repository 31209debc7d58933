/* Runs a trace on the model, and samples it. */
#ifndef PD_RECORDER_REPLAY_H
#define PD_RECORDER_REPLAY_H
#include "tests/recorder/trace.h"

/* Writes the recording and its truth. `suffix` is added to their names. */
bool replay_trace(const struct trace *trace, const struct options *options, uint64_t seed,
		  const char *suffix, struct error *err);

#endif
