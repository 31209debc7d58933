#include "common/profile/stacks.h"

void stacks_release(struct stacks *stacks)
{
	vec_release(&stacks->draft);
	interner_release(&stacks->distinct);
	stack_memo_release(&stacks->memo);
	vec_release(&stacks->of_frame);
	vec_release(&stacks->pool);
}

static struct frame_items expand_frame(struct stacks *stacks, frame_id frame)
{
	const uint32_t first = stacks->pool.count;
	if (!stacks->expand)
		return (struct frame_items){ frame, 1 };
	stacks->expand(stacks->context, frame, &stacks->pool);
	const uint32_t count = stacks->pool.count - first;
	return (struct frame_items){ count == 1 ? stacks->pool.items[--stacks->pool.count] : first,
				     count };
}

void stacks_append(struct stacks *stacks, const frame_id *frames, size_t count)
{
	/* Local copies stay in registers. */
	size_t length = stacks->draft.count;
	vec_reserve(&stacks->draft, length + count);
	uint32_t *draft = stacks->draft.items;
	for (size_t i = 0; i < count; i++) {
		struct frame_items *own = vec_at(&stacks->of_frame, frames[i]);
		if (unlikely(!own->count))
			*own = expand_frame(stacks, frames[i]);
		if (likely(own->count == 1)) {
			draft[length++] = own->first;
			continue;
		}
		vec_reserve(&stacks->draft, length + own->count + count - i);
		draft = stacks->draft.items;
		for (uint32_t item = own->first, end = item + own->count; item < end; item++)
			draft[length++] = stacks->pool.items[item];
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
