/* Folds a sample's branches into its call chain. The result reads backwards in time: the sample's
 * address, each branch's target and then its source, and last the callers that were entered before
 * the oldest branch. A loop is cut down to its latest turn. */
#ifndef PD_HISTORY_H
#define PD_HISTORY_H
#include "cmd/pd-aggregate/branch_stats.h"

struct traced_branch {
	union packed_stats packed; /* of a loop's latest back edge: of all its turns */
	jump_id jump;
	bool is_open_call; /* it has not returned, and stands in place of its caller */
	/* Private. */
	bool is_back_edge, removed, settled;
};

/* The stack's frames before `later_frames`, the branches, and its frames from `first_older` on. */
struct trace {
	uint32_t later_frames, first_older;
	const struct traced_branch *branches; /* newest first */
	uint32_t branch_count;
};

struct history;

struct history *history_new(const struct dictionary *dict);
void history_free(struct history *history);
DEFINE_AUTO(history)

/* The result lasts until the next call. */
struct trace history_fold(struct history *history, const struct sample *sample);

#endif
