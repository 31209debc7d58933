#include "cmd/pd-aggregate/path_set.h"

#include "common/base/heap.h"

/* By then, the copies that growing has left behind are a large part of the memory in use. */
#define PATHS_BETWEEN_TRIMS (1U << 19)

void path_set_close(struct path_set *set)
{
	hash_index_release(&set->index);
}

void path_set_release(struct path_set *set)
{
	path_set_close(set);
	vec_release(&set->all);
	packed_list_release(&set->steps);
}

static bool is_same_path(const void *context, uint32_t number, const void *wanted)
{
	const struct path_set *set = context;
	const struct call_path *a = &set->all.items[number], *b = wanted;
	return a->length == b->length && a->context == b->context && a->own_place == b->own_place &&
	       packed_list_equal(&set->steps, a->start, b->start, a->length);
}

void path_set_propose(struct path_set *set, const item_list *steps, uint32_t largest_step,
		      context_id context, place_id own_place)
{
	set->proposed_hash = hash_pair(hash_bytes(steps->items, steps->count * sizeof(uint32_t)),
				       (uint64_t)context << 32 | own_place);
	hash_index_expect(&set->index, set->proposed_hash);
	set->proposed = (struct call_path){ .start = set->steps.count,
					    .length = steps->count,
					    .context = context,
					    .own_place = own_place };
	packed_list_add(&set->steps, steps->items, steps->count, largest_step, set->backwards);
}

uint32_t path_set_accept(struct path_set *set)
{
	const uint32_t number =
		hash_index_add(&set->index, set->proposed_hash, is_same_path, set, &set->proposed);
	if (number < set->all.count) {
		set->steps.count = set->proposed.start;
		return number;
	}
	vec_push(&set->all, set->proposed);
	if (unlikely(set->all.count % PATHS_BETWEEN_TRIMS == 0))
		heap_trim();
	return number;
}
