/* The functions that a JIT compiler has announced, from a perf map or a jitdump file. Code comes
 * and goes, so several may have had one address. A zeroed map is empty. */
#ifndef PD_CODE_MAP_H
#define PD_CODE_MAP_H
#include "common/base/hash.h"

struct jit_line {
	uint64_t offset; /* in the function; the line holds until the next one's */
	uint32_t file; /* a number in `strings` */
	uint32_t line;
};

struct jit_code {
	uint64_t start, end; /* code_map_add() sets the end */
	uint64_t time; /* when it was loaded, if the map is timed */
	size_t bytes_at; /* where the file has all of its code; 0 if it has not */
	size_t frames_at; /* likewise, its .eh_frame */
	uint32_t frames_size;
	uint32_t name; /* a number in `strings` */
	uint32_t first_line, line_count; /* in `lines` */
};

struct code_map {
	VEC(struct jit_code) codes; /* in the order announced */
	VEC(struct jit_line) lines;
	struct interner strings;
	uint16_t machine; /* EM_*, if the file says */
	bool timed; /* by CLOCK_MONOTONIC */
	/* Private: a segment tree, whose leaves are the stretches between neighbouring `edges`.
	 * Each code is in the few nodes that make up its range, and a node lists its codes by time.
	 */
	VEC(uint64_t) edges;
	struct code_node *nodes;
	uint32_t *occupants; /* indexes in `codes` */
};

/* Each fills an empty map. On damage they keep what is whole, and return what was wrong; otherwise
 * they return NULL. */
const char *perf_map_parse(struct code_map *map, const char *text, size_t size);
const char *jitdump_parse(struct code_map *map, const void *bytes, size_t size);

void code_map_add(struct code_map *map, const struct jit_code *code, uint64_t size);
/* Call after the last addition. */
void code_map_finish(struct code_map *map);
void code_map_release(struct code_map *map);

struct jit_match {
	const struct jit_code *code; /* NULL if none ever had the address */
	bool is_loaded; /* by that time, as the map's own times show */
	bool shared; /* other code has had the address too */
	bool ambiguous; /* by another name, and the time could not decide between them */
};

/* The code that was loaded last before `time`; where times do not help, the last announced.
 * `time` may be NO_TIME. */
struct jit_match code_map_find(const struct code_map *map, uint64_t address, uint64_t time);
/* NULL if the code has no line for the address. */
const struct jit_line *code_map_line(const struct code_map *map, const struct jit_code *code,
				     uint64_t address);

static inline const char *code_map_string(const struct code_map *map, uint32_t number)
{
	return map->strings.keys.items[number].bytes;
}

#endif
