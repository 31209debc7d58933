/* Folds a sample's branches into its call chain. The result reads backwards in time: the sample's
 * address, each branch's target and then its source, and last the callers that were entered before
 * the oldest branch. A loop is cut down to its latest turn. */
#ifndef PD_HISTORY_H
#define PD_HISTORY_H
#include "cmd/pd-aggregate/branch_stats.h"

enum history_role {
	ROLE_STACK, /* a frame of the call chain */
	ROLE_TARGET,
	ROLE_SOURCE,
	ROLE_OPEN_CALL, /* the source of a call that has not returned, in place of its caller */
	ROLE_COUNT,
};

struct history_step {
	frame_id frame;
	enum history_role role;
	const struct branch_tally *tally; /* of a source, else NULL */
};

struct trace {
	const struct history_step *steps;
	size_t count;
};

struct history;

struct history *history_new(const struct dictionary *dict);
void history_free(struct history *history);
DEFINE_AUTO(history)

/* The result lasts until the next call. */
struct trace history_fold(struct history *history, const struct sample *sample);

#endif
