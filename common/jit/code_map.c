#include "common/jit/code_map.h"

#include "common/base/ranges.h"
#include "common/sample/sample.h"

struct code_node {
	size_t first; /* in `occupants` */
	uint32_t count;
	bool names_differ;
};

void code_map_add(struct code_map *map, const struct jit_code *code, uint64_t size)
{
	vec_push(&map->codes, *code);
	map->codes.items[map->codes.count - 1].end = range_end(code->start, size);
}

void code_map_release(struct code_map *map)
{
	vec_release(&map->codes);
	vec_release(&map->lines);
	vec_release(&map->edges);
	interner_release(&map->strings);
	free(map->nodes);
	free(map->occupants);
	*map = (struct code_map){ 0 };
}

static bool is_later(const struct jit_code *a, const struct jit_code *b)
{
	return !b || a->time > b->time || (a->time == b->time && a > b);
}

static int by_address(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int by_time(const void *a, const void *b)
{
	const struct jit_code *const *first = a, *const *second = b;
	const int order = COMPARE((*first)->time, (*second)->time);
	return order ? order : COMPARE(*first, *second);
}

static void collect_edges(struct code_map *map)
{
	vec_each(&map->codes, code) {
		vec_push(&map->edges, code->start);
		vec_push(&map->edges, code->end);
	}
	uint64_t *edges = map->edges.items;
	qsort(edges, map->edges.count, sizeof(*edges), by_address);
	size_t kept = 1;
	for (size_t i = 1; i < map->edges.count; i++)
		if (edges[i] != edges[kept - 1])
			edges[kept++] = edges[i];
	map->edges.count = kept;
}

/* The node of the stretch that holds an address, which must not lie before the first edge. */
static size_t leaf_of(const struct code_map *map, uint64_t address)
{
	size_t low = 0, high = map->edges.count;
	while (high - low > 1) {
		const size_t middle = low + (high - low) / 2;
		if (map->edges.items[middle] <= address)
			low = middle;
		else
			high = middle;
	}
	return map->edges.count + low;
}

static const struct jit_code *occupant(const struct code_map *map, const struct code_node *node,
				       uint32_t place)
{
	return &map->codes.items[map->occupants[node->first + place]];
}

/* Only counts, until `occupants` has been made. */
static void join_node(struct code_map *map, struct code_node *node, const struct jit_code *code)
{
	if (map->occupants) {
		map->occupants[node->first + node->count] = code - map->codes.items;
		node->names_differ |= occupant(map, node, 0)->name != code->name;
	}
	node->count++;
}

static void join_nodes(struct code_map *map, const struct jit_code *code)
{
	size_t low = leaf_of(map, code->start), high = leaf_of(map, code->end);
	for (; low < high; low /= 2, high /= 2) {
		if (low % 2)
			join_node(map, &map->nodes[low++], code);
		if (high % 2)
			join_node(map, &map->nodes[--high], code);
	}
}

void code_map_finish(struct code_map *map)
{
	const size_t count = map->codes.count;
	if (!count)
		return;
	collect_edges(map);
	map->nodes = xcalloc(2 * map->edges.count, sizeof(*map->nodes));
	AUTO_FREE const struct jit_code **in_time = xcalloc(count, sizeof(const struct jit_code *));
	for (size_t i = 0; i < count; i++) {
		in_time[i] = &map->codes.items[i];
		join_nodes(map, in_time[i]);
	}
	size_t total = 0;
	for (size_t i = 0; i < 2 * map->edges.count; i++) {
		map->nodes[i].first = total;
		total += map->nodes[i].count;
		map->nodes[i].count = 0;
	}
	map->occupants = xcalloc(total + 1, sizeof(*map->occupants));
	qsort(in_time, count, sizeof(const struct jit_code *), by_time);
	for (size_t i = 0; i < count; i++)
		join_nodes(map, in_time[i]);
}

/* The last of a node's codes that was loaded by then, or NULL. */
static const struct jit_code *loaded_by(const struct code_map *map, const struct code_node *node,
					uint64_t time)
{
	uint32_t low = 0, high = node->count;
	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;
		if (occupant(map, node, middle)->time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? occupant(map, node, low - 1) : NULL;
}

struct jit_match code_map_find(const struct code_map *map, uint64_t address, uint64_t time)
{
	if (!map->nodes || address < map->edges.items[0])
		return (struct jit_match){ 0 };
	const struct jit_code *last = NULL, *loaded = NULL;
	bool shared = false, names_differ = false;
	for (size_t at = leaf_of(map, address); at; at /= 2) {
		const struct code_node *node = &map->nodes[at];
		if (!node->count)
			continue;
		const struct jit_code *code = occupant(map, node, node->count - 1);
		shared |= last || node->count > 1;
		names_differ |= node->names_differ || (last && last->name != code->name);
		if (is_later(code, last))
			last = code;
		code = map->timed && time != NO_TIME ? loaded_by(map, node, time) : NULL;
		if (code && is_later(code, loaded))
			loaded = code;
	}
	return (struct jit_match){ loaded ? loaded : last, loaded, shared,
				   names_differ && !loaded };
}

const struct jit_line *code_map_line(const struct code_map *map, const struct jit_code *code,
				     uint64_t address)
{
	const struct jit_line *best = NULL;
	for (uint32_t i = 0; i < code->line_count; i++) {
		const struct jit_line *line = &map->lines.items[code->first_line + i];
		if (line->offset <= address - code->start &&
		    (!best || line->offset >= best->offset))
			best = line;
	}
	return best;
}
