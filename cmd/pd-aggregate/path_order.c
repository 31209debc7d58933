#include "cmd/pd-aggregate/path_order.h"

/* The key of a path that has no more steps. That of any other is its next step plus one. */
#define NO_STEP 0

/* Some neighbours that agree in their first `depth` steps. */
struct range {
	uint32_t first, end, depth;
};

struct sorter {
	const struct path_set *set;
	uint32_t *order, *moved; /* numbers of paths */
	uint32_t *keys; /* of those in `order` */
	uint32_t *shared;
	VEC(uint32_t) count_of_key; /* all 0 between calls */
	VEC(uint32_t) keys_found;
	VEC(struct range) pending;
};

/* Parts the range by its keys. The new ranges are to agree up to `next_depth`. */
static void divide(struct sorter *sorter, struct range range, uint32_t next_depth)
{
	uint32_t *counts = sorter->count_of_key.items, *found = sorter->keys_found.items;
	const uint32_t *keys = sorter->keys;
	size_t found_count = 0;
	for (uint32_t i = range.first; i < range.end; i++) {
		found[found_count] = keys[i];
		found_count += !counts[keys[i]]++;
	}
	for (uint32_t i = 0, first = range.first; i < found_count; i++) {
		const uint32_t end = first + counts[found[i]];
		if (end - first > 1 && found[i] != NO_STEP)
			vec_push(&sorter->pending, (struct range){ first, end, next_depth });
		for (uint32_t ended = first + 1; found[i] == NO_STEP && ended < end; ended++)
			sorter->shared[ended] = range.depth;
		if (i)
			sorter->shared[first] = range.depth;
		counts[found[i]] = first;
		first = end;
	}
	for (uint32_t i = range.first; i < range.end; i++)
		sorter->moved[counts[keys[i]]++] = sorter->order[i];
	memcpy(sorter->order + range.first, sorter->moved + range.first,
	       (range.end - range.first) * sizeof(*sorter->order));
	for (size_t i = 0; i < found_count; i++)
		counts[found[i]] = 0;
}

/* The first step in which some paths of the range differ, or one of them has ended. */
static uint32_t find_fork(const struct sorter *sorter, struct range range)
{
	const struct path_set *set = sorter->set;
	const struct call_path *first = &set->all.items[sorter->order[range.first]];
	uint32_t agreed = first->length - range.depth;
	for (uint32_t i = range.first + 1; agreed && i < range.end; i++) {
		const struct call_path *path = &set->all.items[sorter->order[i]];
		const uint32_t left = path->length - range.depth;
		agreed = packed_list_agreement(&set->steps, first->start + range.depth,
					       path->start + range.depth,
					       left < agreed ? left : agreed);
	}
	return range.depth + agreed;
}

static void read_keys(const struct sorter *sorter, struct range range)
{
	const struct packed_list steps = sorter->set->steps;
	const struct call_path *all = sorter->set->all.items;
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct call_path *path = &all[sorter->order[i]];
		sorter->keys[i] = range.depth < path->length
					  ? packed_list_get(&steps, path->start + range.depth) + 1
					  : NO_STEP;
	}
}

/* Half a record at a time, which takes half the memory of a copy. */
static void move_paths(struct path_set *set, const uint32_t *order)
{
	const size_t count = set->all.count, size = sizeof(struct call_path) / 2;
	AUTO_FREE char *halves = xreallocarray(NULL, count, size);
	for (size_t offset = 0; offset <= size; offset += size) {
		for (size_t i = 0; i < count; i++)
			memcpy(halves + i * size, (char *)&set->all.items[order[i]] + offset, size);
		for (size_t i = 0; i < count; i++)
			memcpy((char *)&set->all.items[i] + offset, halves + i * size, size);
	}
}

void path_order_arrange(struct path_set *set, size_t step_count, uint32_t *shared)
{
	const uint32_t count = set->all.count;
	AUTO_FREE uint32_t *order = xreallocarray(NULL, count, sizeof(*order));
	struct sorter sorter = { .set = set, .order = order };
	sorter.moved = xreallocarray(NULL, count, sizeof(*order));
	sorter.keys = xreallocarray(NULL, count, sizeof(*order));
	sorter.shared = shared;
	size_t largest_key = step_count;
	for (uint32_t i = 0; i < count; i++) {
		sorter.order[i] = i;
		sorter.keys[i] = set->all.items[i].context + 1;
		largest_key = sorter.keys[i] > largest_key ? sorter.keys[i] : largest_key;
	}
	vec_at(&sorter.count_of_key, largest_key);
	vec_reserve(&sorter.keys_found, largest_key + 2);

	divide(&sorter, (struct range){ 0, count, 0 }, 0);
	while (sorter.pending.count) {
		struct range range = sorter.pending.items[--sorter.pending.count];
		range.depth = find_fork(&sorter, range);
		read_keys(&sorter, range);
		divide(&sorter, range, range.depth + 1);
	}
	free(sorter.moved);
	free(sorter.keys);
	vec_release(&sorter.count_of_key);
	vec_release(&sorter.keys_found);
	vec_release(&sorter.pending);
	move_paths(set, order);
}
