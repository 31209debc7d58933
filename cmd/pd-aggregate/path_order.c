#include "cmd/pd-aggregate/path_order.h"

/* The key of a path that has no more steps. That of any other is its next step plus one. */
#define NO_STEP 0

/* A path that is being put in order. Its steps lie far from its neighbours', so it carries the keys
 * of the next few with it. */
struct entry {
	uint64_t keys; /* the next one lowest */
	uint32_t path;
} __attribute__((packed, aligned(4)));

/* Some neighbours that agree in their first `depth` steps. */
struct range {
	uint32_t first, end, depth;
	uint32_t key_count; /* that its entries have left */
};

struct sorter {
	const struct path_set *set;
	struct entry *entries, *moved;
	unsigned key_bits;
	uint32_t *shared;
	uint32_t *count_of_key; /* all 0 between calls */
	uint32_t *keys_found;
	VEC(struct range) pending;
};

/* Parts the range by its next keys. The new ranges are to agree up to `next_depth`. */
static void divide(struct sorter *sorter, struct range range, uint32_t next_depth)
{
	uint32_t *counts = sorter->count_of_key, *found = sorter->keys_found;
	struct entry *entries = sorter->entries, *moved = sorter->moved;
	const unsigned bits = sorter->key_bits;
	const uint64_t mask = ((uint64_t)1 << bits) - 1;
	size_t found_count = 0;
	for (uint32_t i = range.first; i < range.end; i++) {
		const uint32_t key = entries[i].keys & mask;
		if (!counts[key]++)
			found[found_count++] = key;
	}
	for (uint32_t i = 0, first = range.first; i < found_count; i++) {
		const uint32_t end = first + counts[found[i]];
		if (end - first > 1 && found[i] != NO_STEP)
			vec_push(&sorter->pending,
				 (struct range){ first, end, next_depth, range.key_count - 1 });
		for (uint32_t ended = first + 1; found[i] == NO_STEP && ended < end; ended++)
			sorter->shared[ended] = range.depth;
		if (i)
			sorter->shared[first] = range.depth;
		counts[found[i]] = first - range.first;
		first = end;
	}
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct entry entry = entries[i];
		moved[counts[entry.keys & mask]++] =
			(struct entry){ entry.keys >> bits, entry.path };
	}
	memcpy(entries + range.first, moved, (range.end - range.first) * sizeof(*entries));
	for (size_t i = 0; i < found_count; i++)
		counts[found[i]] = 0;
}

/* The first step in which some paths of the range differ, or one of them has ended. */
static uint32_t find_fork(const struct sorter *sorter, struct range range)
{
	const struct path_set *set = sorter->set;
	const struct call_path *first = &set->all.items[sorter->entries[range.first].path];
	uint32_t agreed = first->length - range.depth;
	for (uint32_t i = range.first + 1; agreed && i < range.end; i++) {
		const struct call_path *path = &set->all.items[sorter->entries[i].path];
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
	struct entry *entries = sorter->entries;
	const unsigned bits = sorter->key_bits;
	/* In two loops, so that the second finds the steps fetched and may take its branches. */
	for (uint32_t first = range.first, end; first < range.end; first = end) {
		end = range.end - first > PREFETCH_COUNT ? first + PREFETCH_COUNT : range.end;
		for (uint32_t i = first; i < end; i++)
			__builtin_prefetch(packed_list_address(&steps, all[entries[i].path].start +
									       range.depth));
		for (uint32_t i = first; i < end; i++) {
			const struct call_path *path = &all[entries[i].path];
			const uint32_t at = path->start + range.depth,
				       left = path->length - range.depth;
			uint64_t keys = NO_STEP;
			for (uint32_t key = left < range.key_count ? left : range.key_count; key--;)
				keys = keys << bits | (packed_list_get(&steps, at + key) + 1);
			entries[i].keys = keys;
		}
	}
}

/* Half a record at a time, which takes half the memory of a copy. */
static void move_paths(struct path_set *set, const struct entry *order)
{
	const size_t count = set->all.count, size = sizeof(struct call_path) / 2;
	AUTO_FREE char *halves = xreallocarray(NULL, count, size);
	for (size_t offset = 0; offset <= size; offset += size) {
		for (size_t i = 0; i < count; i++)
			memcpy(halves + i * size, (char *)&set->all.items[order[i].path] + offset,
			       size);
		for (size_t i = 0; i < count; i++)
			memcpy((char *)&set->all.items[i] + offset, halves + i * size, size);
	}
}

void path_order_arrange(struct path_set *set, size_t step_count, uint32_t *shared)
{
	const uint32_t count = set->all.count;
	AUTO_FREE struct entry *entries = xreallocarray(NULL, count, sizeof(*entries));
	uint64_t largest_key = step_count;
	for (uint32_t i = 0; i < count; i++) {
		entries[i] = (struct entry){ set->all.items[i].context + 1, i };
		largest_key = entries[i].keys > largest_key ? entries[i].keys : largest_key;
	}
	struct sorter sorter = {
		.set = set,
		.entries = entries,
		.moved = xreallocarray(NULL, count, sizeof(*entries)),
		.key_bits = 64 - __builtin_clzll(largest_key | 1),
		.count_of_key = xcalloc(largest_key + 1, sizeof(uint32_t)),
		.keys_found = xcalloc(largest_key + 1, sizeof(uint32_t)),
	};
	sorter.shared = shared;

	divide(&sorter, (struct range){ 0, count, 0, 1 }, 0);
	while (sorter.pending.count) {
		struct range range = sorter.pending.items[--sorter.pending.count];
		if (!range.key_count) {
			range.depth = find_fork(&sorter, range);
			range.key_count = 64 / sorter.key_bits;
			read_keys(&sorter, range);
		}
		divide(&sorter, range, range.depth + 1);
	}
	free(sorter.moved);
	free(sorter.count_of_key);
	free(sorter.keys_found);
	vec_release(&sorter.pending);
	move_paths(set, entries);
}
