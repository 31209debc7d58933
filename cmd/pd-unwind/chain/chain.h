/* Checks the user frames that the kernel found by following frame pointers. It follows whatever is
 * in the register, so beyond code that keeps no frame pointer it skips callers or invents them. */
#ifndef PD_UNWIND_CHAIN_H
#define PD_UNWIND_CHAIN_H
#include "cmd/pd-unwind/chain/links.h"

/* The callers that a chain skips, and that the code names all the same. A frame may be 0. */
struct chain_gaps {
	frame_id above_leaf; /* belongs after the first user frame */
	frame_id above_switch;
	uint32_t switch_at; /* the frame that it belongs after */
};

/* Cuts the stack after the last frame that can be trusted, and corrects its stop reason.
 * `has_leaf_caller` says that the second user frame came from the link register. */
struct chain_gaps chain_check(struct links *links, struct sample *sample, bool has_leaf_caller);

#endif
