/* What the reader of an annotation should know: weight that is in no row, counts that do not fit
 * the code, and source that may not be what was compiled. */
#ifndef PD_ANNOTATE_NOTES_H
#define PD_ANNOTATE_NOTES_H
#include "common/profile/code_profile.h"

/* Some functions of one event. */
struct function_sum {
	const struct code_function *hottest;
	uint64_t count, period;
};

/* Functions must come hottest first. */
static inline void function_sum_add(struct function_sum *sum, const struct code_function *function)
{
	sum->hottest = sum->hottest ?: function;
	sum->count++;
	sum->period += function->self.period;
}

/* Set the first two, and zero the rest. */
struct annotate_notes {
	struct table *table;
	const struct profile *profile;
	/* Private. */
	struct interner reasons;
	VEC(struct function_sum) skipped; /* by reason */
	struct pairmap stale_files;
};

void annotate_notes_release(struct annotate_notes *notes);

/* For a function that is in the table. */
void annotate_note_function(struct annotate_notes *notes, const struct code_function *function,
			    const struct counted_listing *counted);
/* For one that would be, if it had code. These are told together, at the end of their event. */
void annotate_note_skipped(struct annotate_notes *notes, const struct code_function *function,
			   const char *why_not);
void annotate_tell_skipped(struct annotate_notes *notes, bool urgent);
/* For the functions after the hottest few. */
void annotate_note_rest(struct annotate_notes *notes, const struct function_sum *rest);
void annotate_note_branches(struct annotate_notes *notes, event_id event, struct run_totals totals);

#endif
