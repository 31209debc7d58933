/* The usual advice for a broken stack, to install debug files or rebuild, is wrong where the stack
 * ends in a language runtime. This notes each runtime's own, for reports to give instead. */
#ifndef PD_UNWIND_CURES_H
#define PD_UNWIND_CURES_H
#include "cmd/pd-unwind/engine/images.h"

/* A zeroed one is empty. */
struct cures {
	/* By module: a bit for each reason that stacks have been at fault there. */
	VEC(uint16_t) stops;
};

/* For a sample whose stack is not complete. */
void cures_see(struct cures *cures, const struct dictionary *dict, const struct sample *sample);
void cures_write_notes(const struct cures *cures, struct dictionary *dict, struct images *images);
void cures_release(struct cures *cures);

#endif
