/* A strategy says how to unwind one address of one module: which rules to try, and what to report
 * if none works. It is chosen from .eh_frame, .debug_frame, the ARM exception index and the code
 * itself. */
#ifndef PD_UNWIND_STRATEGY_H
#define PD_UNWIND_STRATEGY_H
#include "cmd/pd-unwind/engine/images.h"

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
	uint32_t may_be_outermost; /* a program or a thread starts here */
	uint32_t fallback_stop; /* enum stop_reason, for when frame pointers fail too */
};

/* The rules are kept in `rules`, which many strategies share. */
struct strategy strategy_choose(struct images *images, struct interner *rules,
				const struct code_point *point);

#endif
