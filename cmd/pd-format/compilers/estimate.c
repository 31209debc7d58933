#include "cmd/pd-format/compilers/estimate.h"

#include "cmd/pd-format/compilers/program.h"

#define SCALE 100

/* For each instruction, and for the function's end. */
static bool *find_block_starts(const struct listing *listing)
{
	const size_t count = listing->insns.count;
	bool *starts = xcalloc(count + 1, sizeof(*starts));
	for (size_t i = 0; i < count; i++) {
		const struct insn *insn = &listing->insns.items[i];
		starts[i + 1] |= insn->kind == INSN_JUMP || insn->kind == INSN_RETURN;
		const size_t target = listing_jump_target(listing, insn);
		if (target != NO_INSN)
			starts[target] = true;
	}
	starts[count] = true;
	return starts;
}

uint64_t *estimate_executions(const struct counted_listing *counted)
{
	const size_t count = counted->listing->insns.count;
	AUTO_FREE bool *starts = find_block_starts(counted->listing);
	uint64_t *executions = xcalloc(count, sizeof(*executions));
	for (size_t first = 0, end = 0; first < count;) {
		uint64_t samples = 0;
		do
			samples = capped_sum(samples, counted->counts[end++].self.samples);
		while (!starts[end]);
		const size_t length = end - first;
		while (first < end)
			executions[first++] =
				(capped_product(samples, SCALE) + length - 1) / length;
	}
	return executions;
}
