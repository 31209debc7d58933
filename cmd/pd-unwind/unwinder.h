/* Gives samples their user frames: picks the way for each, joins the result to the kernel's chain,
 * and keeps the counts for --stats. */
#ifndef PD_UNWIND_UNWINDER_H
#define PD_UNWIND_UNWINDER_H
#include "cmd/pd-unwind/engine/engine.h"

struct unwind_options {
	const struct engine_type *engine;
	const struct engine_type *verify; /* or NULL */
	enum caching caching;
	size_t max_stack; /* SIZE_MAX for no limit */
	bool keep_stack, stitch, stats;
};

struct unwinder;

/* Borrows its arguments. */
struct unwinder *unwinder_new(struct dictionary *dict, const struct search_paths *paths,
			      const struct unwind_options *options);
void unwinder_free(struct unwinder *unwinder);
DEFINE_AUTO(unwinder)

/* The sample's new stack is borrowed until the next call. */
void unwinder_apply(struct unwinder *unwinder, struct sample *sample);
/* After the last sample: brings the stream's notes up to date. */
void unwinder_finish(struct unwinder *unwinder);
/* See finder_guard(). */
struct hook unwinder_guard(struct unwinder *unwinder);
/* With --stitch, every sample is then shown again, in the same order. */
void unwinder_stitch(struct unwinder *unwinder, struct sample *sample);
/* Prints what --verify and --stats asked for. */
void unwinder_report(struct unwinder *unwinder);

#endif
