/* A chain that the kernel took from frame pointers lacks the caller of a function that has not
 * stored its frame record. On aarch64, `perf record -g` samples the link register to make up for
 * it.
 */
#ifndef PD_UNWIND_LINK_REGISTER_H
#define PD_UNWIND_LINK_REGISTER_H
#include "cmd/pd-unwind/fast/sites.h"

/* The frame that belongs after `leaf`, the first user frame, or 0 if the chain lacks none.
 * `next` is the frame that follows it now, or 0. */
frame_id link_register_caller(struct sites *sites, const struct snapshot *snapshot, frame_id leaf,
			      frame_id next);

#endif
