#include "common/profile/stacks.h"

/* Most frames have few items, and copying this many at once takes no branch on their count. */
#define ITEMS_AT_ONCE 8

void stacks_release(struct stacks *stacks)
{
	vec_release(&stacks->draft);
	interner_release(&stacks->distinct);
	stack_memo_release(&stacks->memo);
	vec_release(&stacks->of_frame);
	vec_release(&stacks->pool);
}

static struct frame_items items_of(struct stacks *stacks, frame_id frame)
{
	struct frame_items *own = vec_at(&stacks->of_frame, frame);
	if (own->count)
		return *own;
	own->first = stacks->pool.count;
	if (stacks->expand)
		stacks->expand(stacks->context, frame, &stacks->pool);
	else
		vec_push(&stacks->pool, frame);
	own->count = stacks->pool.count - own->first;
	vec_reserve(&stacks->pool, stacks->pool.count + ITEMS_AT_ONCE);
	return *own;
}

void stacks_append(struct stacks *stacks, const frame_id *frames, size_t count)
{
	size_t length = stacks->draft.count;
	for (size_t i = 0; i < count;) {
		/* The usual frames, in a loop whose values all stay in registers. */
		vec_reserve(&stacks->draft, length + (count - i) * ITEMS_AT_ONCE);
		uint32_t *draft = stacks->draft.items;
		const uint32_t *pool = stacks->pool.items;
		const struct frame_items *of_frame = stacks->of_frame.items;
		for (const size_t known = stacks->of_frame.count; i < count; i++) {
			if (unlikely(frames[i] >= known))
				break;
			const struct frame_items own = of_frame[frames[i]];
			if (unlikely(!own.count || own.count > ITEMS_AT_ONCE))
				break;
			memcpy(draft + length, pool + own.first, ITEMS_AT_ONCE * sizeof(*pool));
			length += own.count;
		}
		if (i == count)
			break;
		const struct frame_items own = items_of(stacks, frames[i++]);
		vec_reserve(&stacks->draft, length + own.count);
		memcpy(stacks->draft.items + length, stacks->pool.items + own.first,
		       own.count * sizeof(*pool));
		length += own.count;
	}
	stacks->draft.count = length;
}

stack_id stacks_keep_draft(struct stacks *stacks)
{
	const size_t count = stacks->draft.count;
	stacks->draft.count = 0;
	if (stacks->root_first)
		array_reverse(stacks->draft.items, count);
	return interner_add(&stacks->distinct, stacks->draft.items, count * sizeof(uint32_t));
}

uint32_t stack_sums_add(struct stack_sums *sums, stack_id stack, uint64_t group,
			const struct sample *sample)
{
	/* Most stacks have one sum, which then needs no entry in the index. */
	uint32_t *last = vec_at(&sums->last_of_stack, stack);
	if (*last && sums->all.items[*last - 1].group != group) {
		pairmap_put(&sums->index, sums->all.items[*last - 1].group, stack, *last);
		*last = pairmap_get(&sums->index, group, stack);
	}
	if (!*last) {
		vec_push(&sums->all, (struct stack_sum){ .group = group, .stack = stack });
		*last = sums->all.count;
	}
	total_add(&sums->all.items[*last - 1].total, total_of(sample));
	return *last - 1;
}

void stack_sums_release(struct stack_sums *sums)
{
	vec_release(&sums->all);
	vec_release(&sums->last_of_stack);
	pairmap_release(&sums->index);
}
