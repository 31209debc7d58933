/* The mappings are a treap, since a process may have a million of them and mmap() hands out falling
 * addresses, which is the worst order for a sorted array. */
#include "common/sample/addrspace.h"

/* Nodes refer to each other by index; 0 is no node. */
struct node {
	struct mapping map;
	uint32_t left, right;
	uint32_t priority;
};

struct addrspace {
	struct dictionary *dict;
	size_t references;
	uint64_t version;
	uint32_t root, live;
	VEC(struct node) nodes; /* dead ones too, until the next rebuild */
	uint64_t journal_id;
	VEC(struct mapping) journal;
};

struct addrspace *addrspace_new(struct dictionary *dict)
{
	struct addrspace *space = xcalloc(1, sizeof(*space));
	space->dict = dict;
	space->references = 1;
	space->version = space->journal_id = dictionary_stamp(dict);
	vec_push(&space->nodes, (struct node){ 0 });
	return space;
}

struct addrspace *addrspace_share(struct addrspace *space)
{
	space->references++;
	return space;
}

void addrspace_free(struct addrspace *space)
{
	if (!space || --space->references)
		return;
	vec_release(&space->nodes);
	vec_release(&space->journal);
	free(space);
}

/* Divides a tree into the mappings that start below `address` and the rest. */
static void split(struct node *nodes, uint32_t tree, uint64_t address, uint32_t *below,
		  uint32_t *rest)
{
	while (tree) {
		if (nodes[tree].map.start < address) {
			*below = tree;
			below = &nodes[tree].right;
			tree = *below;
		} else {
			*rest = tree;
			rest = &nodes[tree].left;
			tree = *rest;
		}
	}
	*below = *rest = 0;
}

static uint32_t join(struct node *nodes, uint32_t low, uint32_t high)
{
	uint32_t root, *link = &root;
	while (low && high) {
		if (nodes[low].priority > nodes[high].priority) {
			*link = low;
			link = &nodes[low].right;
			low = *link;
		} else {
			*link = high;
			link = &nodes[high].left;
			high = *link;
		}
	}
	*link = low ? low : high;
	return root;
}

static uint32_t highest(const struct node *nodes, uint32_t tree)
{
	while (nodes[tree].right)
		tree = nodes[tree].right;
	return tree;
}

static uint32_t size_of(const struct node *nodes, uint32_t tree)
{
	uint32_t size = 0;
	for (; tree; tree = nodes[tree].right)
		size += 1 + size_of(nodes, nodes[tree].left);
	return size;
}

static uint32_t add_node(struct addrspace *space, const struct mapping *map)
{
	/* The heap's address makes the shape one that no input can choose. */
	uint32_t priority = hash_pair(space->nodes.count, (uintptr_t)space);
	vec_push(&space->nodes, (struct node){ .map = *map, .priority = priority });
	space->live++;
	return space->nodes.count - 1;
}

static void insert(struct addrspace *space, const struct mapping *map)
{
	vec_reserve(&space->nodes, space->nodes.count + 2);
	struct node *nodes = space->nodes.items;
	uint32_t below, covered, above;
	split(nodes, space->root, map->start, &below, &covered);
	split(nodes, covered, map->end, &covered, &above);

	struct mapping tail = nodes[highest(nodes, covered ? covered : below)].map;
	if (tail.end > map->end) {
		tail.offset += map->end - tail.start;
		tail.start = map->end;
		above = join(nodes, add_node(space, &tail), above);
	}
	struct mapping *head = &nodes[highest(nodes, below)].map;
	if (head->end > map->start)
		head->end = map->start;

	space->live -= size_of(nodes, covered);
	space->root = join(nodes, join(nodes, below, add_node(space, map)), above);
	vec_push(&space->journal, *map);
}

static struct addrspace *rebuild(const struct addrspace *old)
{
	struct addrspace *space = addrspace_new(old->dict);
	vec_reserve(&space->nodes, old->live + 3);
	vec_reserve(&space->journal, old->live + 1);
	for (const struct mapping *map = addrspace_next(old, 0); map;
	     map = addrspace_next(old, map->end)) {
		uint32_t node = add_node(space, map);
		space->root = join(space->nodes.items, space->root, node);
		vec_push(&space->journal, *map);
	}
	return space;
}

void addrspace_map(struct addrspace **space, const struct mapping *map)
{
	if (map->start >= map->end)
		return;
	struct mapping added = *map; /* it may be one of the old space's own */
	struct addrspace *old = *space;
	if (old->references > 1 || old->journal.count > 2 * (size_t)old->live + 64) {
		*space = rebuild(old);
		addrspace_free(old);
	}
	insert(*space, &added);
	(*space)->version = dictionary_stamp((*space)->dict);
}

const struct mapping *addrspace_next(const struct addrspace *space, uint64_t address)
{
	const struct mapping *best = NULL;
	for (uint32_t tree = space->root; tree;) {
		const struct node *node = &space->nodes.items[tree];
		if (address >= node->map.end) {
			tree = node->right;
			continue;
		}
		best = &node->map;
		tree = address < best->start ? node->left : 0;
	}
	return best;
}

const struct mapping *addrspace_find(const struct addrspace *space, uint64_t address)
{
	const struct mapping *map = addrspace_next(space, address);
	return map && map->start <= address ? map : NULL;
}

uint64_t addrspace_version(const struct addrspace *space)
{
	return space->version;
}

struct addrspace_journal addrspace_journal(const struct addrspace *space)
{
	return (struct addrspace_journal){ space->journal_id, space->journal.items,
					   space->journal.count };
}
