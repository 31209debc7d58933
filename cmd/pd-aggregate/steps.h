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

enum step_role {
	ROLE_STACK, /* a frame of the call chain */
	ROLE_TARGET,
	ROLE_SOURCE,
	ROLE_OPEN_CALL, /* the source of a call that has not returned, in place of its caller */
};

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

struct jump_steps {
	step_id target, source;
	bool known;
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
	VEC(struct step_run) runs; /* by frame */
	VEC(struct jump_steps) of_jumps; /* by twice the jump, plus one for an open call */
	step_list pool;
	struct buffer text;
};

/* Borrows all four. */
struct steps *steps_new(struct dictionary *dict, struct rows *rows, struct query *query,
			const struct options *options);
void steps_free(struct steps *steps);
DEFINE_AUTO(steps)

int steps_compare_labels(const struct steps *steps, label_id a, label_id b);

/* The slow paths of the two functions that follow. */
struct step_run steps_define(struct steps *steps, frame_id frame, enum step_role role);
struct jump_steps steps_define_jump(struct steps *steps, const struct traced_branch *branch);

/* Appends the steps of a stack's frame, innermost first. */
static inline void steps_append(struct steps *steps, frame_id frame, step_list *path)
{
	struct step_run run = *vec_at(&steps->runs, frame);
	if (unlikely(!run.count))
		run = steps->runs.items[frame] = steps_define(steps, frame, ROLE_STACK);
	if (likely(run.count == 1)) {
		vec_push(path, run.first);
		return;
	}
	vec_reserve(path, path->count + run.count);
	for (uint32_t i = 0; i < run.count; i++)
		path->items[path->count++] = steps->pool.items[run.first + i];
}

/* Appends two steps for each branch: its target, and its source. */
static inline void steps_append_branches(struct steps *steps, const struct trace *trace,
					 step_list *path)
{
	vec_at(&steps->of_jumps, 2 * steps->dict->jumps.count);
	vec_reserve(path, path->count + 2 * (size_t)trace->branch_count);
	struct jump_steps *of_jumps = steps->of_jumps.items;
	step_id *next = path->items + path->count;
	for (const struct traced_branch *branch = trace->branches,
					*end = branch + trace->branch_count;
	     branch < end; branch++) {
		struct jump_steps *ends =
			&of_jumps[2 * (size_t)branch->jump + branch->is_open_call];
		if (unlikely(!ends->known))
			*ends = steps_define_jump(steps, branch);
		*next++ = ends->target;
		*next++ = ends->source;
	}
	path->count = next - path->items;
}

/* Appends the text of a node, as -g asks for it, for one level of a frame. */
void add_label(struct buffer *text, struct dictionary *dict, const struct options *options,
	       frame_id id, uint32_t level);

#endif
