/* Spares a large report most of its stretches. Nearly all of them leave their row's tree within a
 * few steps, at a node that is below the threshold. So they are first added up by their row and
 * first few captions, into stumps. A stump that is below the threshold can stand for all of its
 * stretches, as one short path: the tree would show nothing of them that it lacks. */
#ifndef PD_PRUNER_H
#define PD_PRUNER_H
#include "cmd/pd-aggregate/sweep.h"

#define STUMP_LENGTH 3

struct stump_key {
	row_id row;
	caption_id captions[STUMP_LENGTH]; /* each plus one; 0 after the end of the path */
};

struct stump {
	struct stump_key key;
	struct total cost;
	uint32_t start; /* of one of its stretches, in path_set.steps */
	uint32_t stretch_count;
};

struct pruner {
	VEC(struct stump) stumps; /* none if pruning would not pay */
	/* Private. */
	const struct call_paths *paths;
	struct hash_index index;
	bool is_idle;
};

/* The paths have been finished. */
struct pruner *pruner_new(const struct call_paths *paths);
void pruner_free(struct pruner *pruner);
DEFINE_AUTO(pruner)

/* Call this with all the stretches of a sweep. */
void pruner_add(struct pruner *pruner, const struct row_stretch *found, size_t count);
/* After that: takes from the stretch its first paths that have one stump, and returns that. */
const struct stump *pruner_take(const struct pruner *pruner, row_id row, struct stretch *stretch,
				struct stretch *taken);

uint32_t stump_length(const struct stump *stump);

#endif
