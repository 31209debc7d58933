/* Finds the caller of code that has no table. A guess is taken only if it leads to a place that a
 * call can return to, and nothing on the stack shows that it would skip a caller. */
#ifndef PD_UNWIND_GUESS_H
#define PD_UNWIND_GUESS_H
#include "cmd/pd-unwind/fast/apply.h"
#include "cmd/pd-unwind/fast/sites.h"

struct guess {
	struct sites *sites;
	const struct snapshot *snapshot;
	const struct strategy *strategy;
	const struct frame_state *callee;
	bool fp_trusted; /* the frame below was found by its frame pointer */
	bool *may_skip; /* set if a step is taken that may have passed over a caller */
};

/* Tries the strategy's likely rule or, in a missing vDSO, one that the stack suggests. */
struct ending guess_by_rule(const struct guess *guess, struct frame_state *caller);
/* For a strategy that may be a starter's: looks just above for the code that a stack begins with.
 */
struct ending guess_by_root(const struct guess *guess, struct frame_state *caller);
/* Tries frame pointers, and whether the code has no frame at all. */
struct ending guess_by_frame_pointer(const struct guess *guess, struct frame_state *caller);

#endif
