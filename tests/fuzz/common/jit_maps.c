/* Perf maps and jitdump files: any input is read as both. */
#include "common/jit/code_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void look_up_and_release(struct code_map *map)
{
	for (size_t i = 0; i < map->codes.count && i < 64; i++) {
		if (map->codes.items[i].start == map->codes.items[i].end)
			continue;
		uint64_t address = map->codes.items[i].end - 1;
		struct jit_match match = code_map_find(map, address, map->codes.items[i].time);
		if (!match.code || !code_map_string(map, match.code->name))
			abort();
		const struct jit_line *line = code_map_line(map, match.code, address);
		if (line && !code_map_string(map, line->file))
			abort();
	}
	code_map_release(map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct code_map map = { 0 };
	perf_map_parse(&map, (const char *)data, size);
	look_up_and_release(&map);
	jitdump_parse(&map, data, size);
	look_up_and_release(&map);
	return 0;
}
