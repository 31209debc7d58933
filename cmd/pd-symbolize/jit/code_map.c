#include "cmd/pd-symbolize/jit/code_map.h"

#include "common/stream/sample.h"

void code_map_add(struct code_map *map, const struct jit_code *code, uint64_t size)
{
	spans_add(&map->spans, code->start, span_end(code->start, size), map->codes.count);
	vec_push(&map->codes, *code);
}

void code_map_release(struct code_map *map)
{
	vec_release(&map->codes);
	vec_release(&map->lines);
	spans_release(&map->spans);
	interner_release(&map->strings);
	map->timed = false;
}

static bool is_later(const struct jit_code *a, const struct jit_code *b)
{
	return !b || a->time > b->time || (a->time == b->time && a > b);
}

struct jit_match code_map_find(const struct code_map *map, uint64_t address, uint64_t time)
{
	const struct jit_code *last = NULL, *loaded = NULL;
	bool shared = false, names_differ = false;
	for (const struct span *span = NULL; (span = spans_covering(&map->spans, address, span));) {
		const struct jit_code *code = &map->codes.items[span->value];
		shared |= last != NULL;
		names_differ |= last && last->name != code->name;
		if (is_later(code, last))
			last = code;
		if (map->timed && time != NO_TIME && code->time <= time && is_later(code, loaded))
			loaded = code;
	}
	return (struct jit_match){ loaded ? loaded : last, shared, names_differ && !loaded };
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
