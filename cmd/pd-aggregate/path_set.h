/* The distinct call paths of a report. There may be millions, so each takes one small record, and
 * a byte or two for each step. */
#ifndef PD_PATH_SET_H
#define PD_PATH_SET_H
#include "cmd/pd-aggregate/packed_list.h"
#include "common/profile/rows.h"
#include "common/profile/stacks.h"

/* This many paths are looked up together, so that the waits for memory overlap. */
#define PREFETCH_COUNT 64

/* The samples that have the same steps, context and place of their own. */
struct call_path {
	uint32_t start, length; /* in path_set.steps, in drawing order */
	context_id context;
	place_id own_place; /* NO_PLACE if the filters leave it out */
	union {
		struct total cost;
		struct total cost_before; /* of all earlier paths, after call_paths_finish() */
	};
};

/* Set the first, and zero the rest. */
struct path_set {
	bool backwards; /* steps are kept in the opposite order to that given */
	VEC(struct call_path) all;
	struct packed_list steps;
	/* Private. */
	struct hash_index index;
	struct call_path proposed;
	uint32_t proposed_hash;
};

void path_set_release(struct path_set *set);

/* Adding a path takes these two calls. Whatever is done between them hides the wait for memory.
 * The second returns the number of the path, which has no cost yet if it is new. */
void path_set_propose(struct path_set *set, const item_list *steps, uint32_t largest_step,
		      context_id context, place_id own_place);
uint32_t path_set_accept(struct path_set *set);
/* Frees what only adding needs. */
void path_set_close(struct path_set *set);

#endif
