/* Reduces frames to the steps of a path. A step is only what a report tells apart: the text of a
 * tree's node, and the place of a row. Stacks that differ in nothing else become one path. */
#ifndef PD_STEPS_H
#define PD_STEPS_H
#include "cmd/pd-aggregate/history.h"
#include "cmd/pd-aggregate/options.h"

typedef uint32_t step_id;
typedef uint32_t label_id;
typedef VEC(step_id) step_list;

#define NO_PLACE UINT32_MAX

struct step {
	label_id label;
	place_id place; /* NO_PLACE if it is not on the stack, or the query leaves it out */
	uint32_t is_source; /* of a branch */
};

struct label {
	const char *text, *twin;
};

/* Steps in steps.pool; but a run of one, the usual case, has that step in `first`. */
struct step_run {
	uint32_t first, count;
};

struct steps {
	VEC(struct step) all;
	VEC(struct label) labels;
	/* Private. */
	struct dictionary *dict;
	struct rows *rows;
	struct query *query;
	const struct options *options;
	struct interner index;
	struct pairmap label_index;
	VEC(struct step_run) runs[ROLE_COUNT]; /* by frame */
	step_list pool;
	struct buffer text;
};

/* Borrows all four. */
struct steps *steps_new(struct dictionary *dict, struct rows *rows, struct query *query,
			const struct options *options);
void steps_free(struct steps *steps);
DEFINE_AUTO(steps)

int steps_compare_labels(const struct steps *steps, label_id a, label_id b);

struct step_run steps_define(struct steps *steps, frame_id frame, enum history_role role);

/* Appends a frame's steps, innermost first. The end of a branch is a single step. */
static inline void steps_append(struct steps *steps, frame_id frame, enum history_role role,
				step_list *path)
{
	struct step_run run = *vec_at(&steps->runs[role], frame);
	if (unlikely(!run.count))
		run = steps_define(steps, frame, role);
	if (likely(run.count == 1)) {
		vec_push(path, run.first);
		return;
	}
	vec_reserve(path, path->count + run.count);
	for (uint32_t i = 0; i < run.count; i++)
		path->items[path->count++] = steps->pool.items[run.first + i];
}

/* Appends the text of a node, as -g asks for it, for one level of a frame. */
void add_label(struct buffer *text, struct dictionary *dict, const struct options *options,
	       frame_id id, uint32_t level);

#endif
