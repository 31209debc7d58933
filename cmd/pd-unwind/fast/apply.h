/* Applies a rule to a full set of registers. */
#ifndef PD_UNWIND_APPLY_H
#define PD_UNWIND_APPLY_H
#include "cmd/pd-unwind/engine/engine.h"

/* One frame of a walk. */
struct frame_state {
	struct registers
		registers; /* the pc is as it was saved: perhaps signed, or odd for Thumb */
	bool interrupted; /* by the sample or a signal, rather than making a call */
	bool sp_is_least; /* the real sp may be higher */
};

/* Why a frame has no caller. STOP_NONE means that it has one. */
struct ending {
	enum stop_reason stop;
	uint32_t stack_needed;
};

struct ending apply_rule(const struct snapshot *snapshot, const struct rule *rule,
			 const struct frame_state *callee, struct frame_state *caller);

/* For a frame that needs the word at `address`, which the stack copy does not hold. */
struct ending ending_at_unreadable(const struct snapshot *snapshot, uint64_t sp, uint64_t address);

#endif
