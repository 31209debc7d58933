/* A made-up processor that runs a trace: it counts modelled cycles, predicts branches, and keeps
 * the last taken ones as branch-recording hardware does. */
#ifndef PD_RECORDER_MODEL_H
#define PD_RECORDER_MODEL_H
#include "tests/recorder/random.h"
#include "tests/recorder/trace.h"

struct taken_branch {
	uint64_t from, to;
	uint16_t cycles; /* since the recorded branch before it; 0 if unknown */
	uint8_t type; /* PERF_BR_* */
	bool mispredicted;
};

struct model {
	uint64_t cycles;
	size_t branch_count; /* up to the depth asked for */
	/* Private. */
	const struct options *options;
	const struct trace *trace;
	struct random random;
	struct pairmap predictions;
	struct taken_branch *ring;
	size_t newest;
	uint64_t block_start, blocks;
	uint64_t phase_extra, run_extra;
};

struct model *model_new(const struct options *options, const struct trace *trace, uint64_t seed);
void model_free(struct model *model);
DEFINE_AUTO(model)

void model_run_step(struct model *model, size_t index);
/* Empties the branch record, before the trace is run again from its start. */
void model_forget_branches(struct model *model);
/* Age 0 is the newest. */
const struct taken_branch *model_branch(const struct model *model, size_t age);

#endif
