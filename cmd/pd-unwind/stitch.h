/* --stitch: completes a stack that outgrew its copy from other stacks of its thread.
 *
 * Each walk shows which frame lay above which, at which stack address. A cut stack is completed if
 * those links lead from its outermost frame to the root, and no two walks disagree about any of
 * them. Later samples count as much as earlier ones, so every walk is learnt before any is used. */
#ifndef PD_UNWIND_STITCH_H
#define PD_UNWIND_STITCH_H
#include "cmd/pd-unwind/engine/engine.h"

struct stitcher;

/* Borrows the dictionary. No stack is made deeper than `max_stack`. */
struct stitcher *stitcher_new(struct dictionary *dict, size_t max_stack);
void stitcher_free(struct stitcher *stitcher);
DEFINE_AUTO(stitcher)

/* `number` counts all the stream's samples, from 0, and must rise from call to call. */
void stitcher_learn(struct stitcher *stitcher, uint64_t number, const struct sample *sample,
		    const struct walk *walk);
/* True if it completed the stack, which is then borrowed until the next call. */
bool stitcher_complete(struct stitcher *stitcher, uint64_t number, struct sample *sample);

#endif
