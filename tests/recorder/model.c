#include "tests/recorder/model.h"

#include <linux/perf_event.h>

#define BLOCKS_IN_PHASE 256

static const uint8_t branch_types[] = {
	[OP_CONDITIONAL] = PERF_BR_COND,       [OP_JUMP] = PERF_BR_UNCOND,
	[OP_INDIRECT_JUMP] = PERF_BR_IND,      [OP_CALL] = PERF_BR_CALL,
	[OP_INDIRECT_CALL] = PERF_BR_IND_CALL, [OP_RETURN] = PERF_BR_RET,
	[OP_SIGNAL] = PERF_BR_UNKNOWN,	       [OP_SIGNAL_RETURN] = PERF_BR_SYSRET,
};

struct model *model_new(const struct options *options, const struct trace *trace, uint64_t seed)
{
	struct model *model = xmalloc(sizeof(*model));
	*model = (struct model){
		.options = options,
		.trace = trace,
		.random = random_seeded(seed, RANDOM_NOISE),
		.ring = xcalloc(options->branch_depth + 1, sizeof(*model->ring)),
	};
	model->run_extra = random_up_to(&model->random, options->costs.run_noise);
	return model;
}

void model_free(struct model *model)
{
	if (!model)
		return;
	pairmap_release(&model->predictions);
	free(model->ring);
	free(model);
}

/* A two-bit counter for each conditional branch, and the last target for each indirect one. */
static bool mispredicts(struct model *model, const struct step *step, uint64_t target)
{
	enum {
		NEVER = 1,
		SELDOM,
		OFTEN,
		ALWAYS
	};
	if (step->operation != OP_CONDITIONAL && step->operation != OP_INDIRECT_JUMP &&
	    step->operation != OP_INDIRECT_CALL)
		return false;
	const uint64_t known = pairmap_get(&model->predictions, step->ip, 0);
	if (step->operation != OP_CONDITIONAL) {
		pairmap_put(&model->predictions, step->ip, 0, target);
		return known != target;
	}
	const uint64_t counter = known ? known : SELDOM;
	if (counter != (step->taken ? ALWAYS : NEVER))
		pairmap_put(&model->predictions, step->ip, 0,
			    step->taken ? counter + 1 : counter - 1);
	return (counter >= OFTEN) != step->taken;
}

static uint64_t block_noise(struct model *model)
{
	const struct costs *costs = &model->options->costs;
	if (model->blocks++ % BLOCKS_IN_PHASE == 0)
		model->phase_extra = random_up_to(&model->random, costs->phase_noise);
	return model->run_extra + model->phase_extra + random_up_to(&model->random, costs->noise);
}

static void record_branch(struct model *model, struct taken_branch branch)
{
	const struct options *options = model->options;
	const bool is_call = branch.type == PERF_BR_CALL || branch.type == PERF_BR_IND_CALL;
	if (!options->branch_depth || (options->calls_only && !is_call))
		return;
	const uint64_t cycles = model->cycles - model->block_start;
	model->block_start = model->cycles;
	/* The first branch ends a block whose start was not traced. */
	if (!options->costs.hidden && model->branch_count)
		branch.cycles = cycles < UINT16_MAX ? cycles : UINT16_MAX;
	model->newest = (model->newest + 1) % options->branch_depth;
	model->ring[model->newest] = branch;
	if (model->branch_count < options->branch_depth)
		model->branch_count++;
}

void model_run_step(struct model *model, size_t index)
{
	const struct costs *costs = &model->options->costs;
	const struct step *step = &model->trace->steps.items[index];
	model->cycles += costs->instruction + (step->operation == OP_DIVIDE ? costs->divide : 0) +
			 pairmap_get(&model->trace->planted_costs, step->ip, 0);
	if (index + 1 == model->trace->steps.count)
		return;

	const bool mispredicted = mispredicts(model, step, step[1].ip);
	if (step->taken) {
		model->cycles += block_noise(model);
		record_branch(model, (struct taken_branch){ .from = step->ip,
							    .to = step[1].ip,
							    .type = branch_types[step->operation],
							    .mispredicted = mispredicted });
	}
	if (mispredicted)
		model->cycles += costs->mispredict;
}

void model_forget_branches(struct model *model)
{
	model->branch_count = 0;
}

const struct taken_branch *model_branch(const struct model *model, size_t age)
{
	const size_t depth = model->options->branch_depth;
	return &model->ring[(model->newest + depth - age) % depth];
}
