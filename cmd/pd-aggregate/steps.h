/* Turns frames and branches into the steps of a call path. A step holds only what the report tells
 * apart: the caption of a tree's node, and the place of a row. */
#ifndef PD_STEPS_H
#define PD_STEPS_H
#include "cmd/pd-aggregate/history.h"
#include "cmd/pd-aggregate/plan.h"
#include "common/profile/profile.h"
#include "common/profile/rows.h"
#include "common/profile/stacks.h"

typedef uint32_t step_id;
typedef uint32_t caption_id;

#define NO_PLACE UINT32_MAX

struct step {
	caption_id caption;
	place_id place; /* NO_PLACE if it counts towards no row */
	uint32_t is_source; /* of a branch */
};

/* Functions of one name in one module are separate nodes, told apart by their twins. */
struct caption {
	string_id text, twin;
};

struct jump_steps {
	step_id target, source;
	bool known;
};

/* Set the first three, and zero the rest. */
struct steps {
	const struct profile *profile;
	const struct plan *plan;
	struct rows *rows;
	VEC(struct step) all;
	struct interner captions;
	/* Private. */
	struct interner index;
	VEC(struct jump_steps) of_jumps; /* by twice the jump, plus one for an open call */
	struct buffer text;
};

void steps_release(struct steps *steps);

const char *steps_caption(const struct steps *steps, caption_id id);
int steps_compare_captions(const struct steps *steps, caption_id a, caption_id b);

/* For struct stacks: appends a step for each level of the frame. */
void steps_of_frame(void *steps, frame_id frame, item_list *path);
/* Appends two steps for each branch: its target, and its source. */
void steps_of_branches(struct steps *steps, const struct trace *trace, item_list *path);

/* Appends the text of a node, as -g asks for it, for one level of a frame. */
void add_caption(struct buffer *text, struct dictionary *dict, const struct plan *plan, frame_id id,
		 uint32_t level);

#endif
