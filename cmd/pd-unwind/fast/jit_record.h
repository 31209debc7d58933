/* Where nothing describes a JIT function's frame, the frame pointer is all there is. This looks for
 * signs on the stack that it is some caller's, which to follow would skip that caller. */
#ifndef PD_UNWIND_JIT_RECORD_H
#define PD_UNWIND_JIT_RECORD_H
#include "cmd/pd-unwind/fast/apply.h"

enum record_owner {
	RECORD_IS_OWN,
	RECORD_IS_IN_DOUBT, /* it is the function's own, unless that is starting or returning */
	RECORD_IS_CALLERS,
	RECORD_IS_NOT_PUSHED, /* likewise, and the return address is on top of the stack */
};

/* `record` is the address of the frame record, above the callee's sp and inside the stack copy. */
enum record_owner jit_record_owner(const struct engine_setup *setup,
				   const struct snapshot *snapshot,
				   const struct frame_state *callee, uint64_t record);

#endif
