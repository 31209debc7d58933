/* A leaf without a frame leaves its caller's record in the frame pointer, so the kernel's chain
 * goes from the leaf straight to a return address in the caller's caller. If a direct call ends
 * there, its target is the function that is missing. */
#ifndef PD_UNWIND_HIDDEN_CALLER_H
#define PD_UNWIND_HIDDEN_CALLER_H
#include "cmd/pd-unwind/chain/links.h"

struct hidden_caller {
	frame_id frame; /* 0 if it cannot be told */
	bool is_all; /* no further frameless function can lie between it and the leaf */
};

struct hidden_caller hidden_caller_find(struct links *links, frame_id leaf, frame_id next);

#endif
