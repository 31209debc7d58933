/* --verify: walks each stack again with a second engine, and tells how often the two differ. */
#ifndef PD_UNWIND_VERIFY_H
#define PD_UNWIND_VERIFY_H
#include "cmd/pd-unwind/engine/engine.h"

struct verifier;

/* Compares an engine of type `first`, made from `setup`, with one of type `second`. If they are one
 * type, the second has its cache the other way. */
struct verifier *verifier_new(const struct engine_type *first, const struct engine_type *second,
			      const struct engine_setup *setup);
void verifier_free(struct verifier *verifier);

/* `walk` is the first engine's. */
void verifier_check(struct verifier *verifier, const struct sample *sample,
		    const struct snapshot *snapshot, size_t depth_limit, const struct walk *walk);
/* Prints the count and the commonest differences on standard error. */
void verifier_report(struct verifier *verifier);

#endif
