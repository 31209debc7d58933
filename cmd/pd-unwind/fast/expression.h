/* Evaluates the DWARF expressions of call frame information, which libdw parses but cannot run. */
#ifndef PD_UNWIND_EXPRESSION_H
#define PD_UNWIND_EXPRESSION_H
#include "cmd/pd-unwind/engine/snapshot.h"

enum outcome {
	OUTCOME_VALUE,
	OUTCOME_UNREADABLE, /* the result is an address that the stack copy does not hold */
	OUTCOME_INVALID,
};

struct expression_inputs {
	const struct snapshot *snapshot;
	const struct registers *registers;
	const uint64_t *cfa; /* NULL while that is being computed */
};

/* Ends, whatever the expression. */
enum outcome expression_run(const Dwarf_Op *ops, size_t count,
			    const struct expression_inputs *inputs, uint64_t *result);

#endif
