/* The table of a report's distinct stacks, and the weight on each.
 *
 * A report seldom tells all frames apart: folded stacks see only names. So the table first turns
 * each frame into the report's own items, one for each inlined level as a rule, and stacks with
 * equal items get one number. That is done once for each frame and each stack, not for each sample.
 */
#ifndef PD_STACKS_H
#define PD_STACKS_H
#include "common/sample/sample.h"

typedef uint32_t stack_id;
typedef VEC(uint32_t) item_list;

struct stack_items {
	const uint32_t *items;
	uint32_t count;
};

/* A frame's items in stacks.pool. */
struct frame_items {
	uint32_t first, count;
};

/* Set the first three as needed, and zero the rest. */
struct stacks {
	/* Appends at least one item, innermost first. If NULL, a frame is its own item. */
	void (*expand)(void *context, frame_id frame, item_list *items);
	void *context;
	bool root_first; /* the order in which items are kept */
	item_list draft; /* leaf first; see stacks_keep_draft() */
	/* Private. */
	struct interner distinct;
	struct stack_memo memo;
	VEC(struct frame_items) of_frame;
	item_list pool;
};

void stacks_release(struct stacks *stacks);

/* For a stack that is put together by hand: append frames, or items, then keep the draft. */
void stacks_append(struct stacks *stacks, const frame_id *frames, size_t count);
stack_id stacks_keep_draft(struct stacks *stacks);

static inline stack_id stacks_add(struct stacks *stacks, const struct stack *stack)
{
	uint32_t *known = stack_memo_at(&stacks->memo, stack);
	if (!*known) {
		stacks_append(stacks, stack->frames, stack->depth);
		*known = stacks_keep_draft(stacks) + 1;
	}
	return *known - 1;
}

/* The items never move. */
static inline struct stack_items stacks_get(const struct stacks *stacks, stack_id stack)
{
	const struct interned kept = stacks->distinct.keys.items[stack];
	return (struct stack_items){ kept.bytes, kept.size / sizeof(uint32_t) };
}

/* The samples that have one stack and one group, which is whatever else the report tells apart. */
struct stack_sum {
	uint64_t group;
	struct total total;
	stack_id stack;
};

/* Zeroed, there are none. */
struct stack_sums {
	VEC(struct stack_sum) all;
	/* Private. */
	VEC(uint32_t) last_of_stack; /* plus one */
	struct pairmap index;
};

/* Counts the sample, and returns the place of its sum in `all`. */
uint32_t stack_sums_add(struct stack_sums *sums, stack_id stack, uint64_t group,
			const struct sample *sample);
void stack_sums_release(struct stack_sums *sums);

#endif
