/* A strategy says how to unwind one address of one module: which rules to try, and what to report
 * if none works. It is chosen from .eh_frame, .debug_frame, the ARM exception index, what a
 * runtime tells, and the code itself. */
#ifndef PD_UNWIND_STRATEGY_H
#define PD_UNWIND_STRATEGY_H
#include "cmd/pd-unwind/engine/images.h"
#include "cmd/pd-unwind/machines/scan.h"

/* How control came to be at an address. */
enum arrival {
	ARRIVAL_INTERRUPTED, /* by the sample, or by a signal */
	ARRIVAL_RETURN,
	ARRIVAL_THUMB_RETURN,
};

struct code_point {
	const struct machine *machine;
	module_id module;
	enum arrival arrival;
	uint64_t offset;
};

/* In the order in which they are tried. No padding, so that strategies can be compared as bytes. */
struct strategy {
	const struct rule *likely; /* good only if it leads to a real return address; may be NULL */
	const struct rule *certain; /* may be NULL */
	uint8_t may_be_outermost; /* a program or a thread starts here */
	uint8_t may_be_starter; /* or in its caller, and this only calls main() and exit() */
	uint8_t is_jit;
	uint8_t needs_time; /* the code there changes, or has yet to be described */
	uint32_t fallback_stop; /* enum stop_reason, for when frame pointers fail too */
};

/* What many strategies share. */
struct strategy_store {
	struct interner rules;
	struct far_scans far_scans;
};

/* `time` is that of the sample, or NO_TIME for a strategy that is to serve all of them. */
struct strategy strategy_choose(struct images *images, struct strategy_store *store,
				const struct code_point *point, uint64_t time);

#endif
