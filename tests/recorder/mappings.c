#include "tests/recorder/mappings.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

/* The path is borrowed from the line. */
static bool parse_mapping(char *line, struct mapping_event *map)
{
	char access[5];
	int path_at = 0;
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &map->start, &map->end, access, &map->offset, &map->device_major,
		   &map->device_minor, &map->inode, &path_at) != 7)
		return false;
	map->protection = (access[0] == 'r' ? PROT_READ : 0) | (access[1] == 'w' ? PROT_WRITE : 0) |
			  (access[2] == 'x' ? PROT_EXEC : 0);
	map->shared = access[3] == 's';
	map->path = line + path_at;
	if (!*map->path) {
		map->path = "//anon";
		map->offset = map->start;
	}
	return true;
}

static bool same_mapping(const struct mapping_event *a, const struct mapping_event *b)
{
	return a->start == b->start && a->end == b->end && a->offset == b->offset &&
	       a->inode == b->inode && a->protection == b->protection && !strcmp(a->path, b->path);
}

static struct build_id build_id_of(const struct mapping_event *map, const struct tracee *tracee)
{
	if (!(map->protection & PROT_EXEC))
		return (struct build_id){ 0 };
	if (strcmp(map->path, "[vdso]"))
		return map->inode ? build_id_of_file(map->path) : (struct build_id){ 0 };
	AUTO_FREE char *image = xmalloc(map->end - map->start);
	return build_id_of_image(image,
				 tracee_read(tracee, map->start, image, map->end - map->start));
}

static void add_if_new(struct trace *trace, const struct tracee *tracee, struct mapping_event map)
{
	vec_each(&trace->mappings, known)
		if (known->current && same_mapping(known, &map))
			return;
	vec_each(&trace->mappings, known)
		if (known->start < map.end && map.start < known->end)
			known->current = false;
	map.build_id = build_id_of(&map, tracee);
	map.path = xstrdup(map.path);
	vec_push(&trace->mappings, map);
}

void mappings_update(struct trace *trace, const struct tracee *tracee)
{
	AUTO_FREE char *text = tracee_proc_file(tracee, "maps", NULL);
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		struct mapping_event map = { .step = trace->steps.count, .current = true };
		if (parse_mapping(line, &map))
			add_if_new(trace, tracee, map);
	}
}

const struct mapping_event *mappings_find(const struct trace *trace, size_t step, uint64_t address)
{
	for (size_t i = trace->mappings.count; i--;) {
		const struct mapping_event *map = &trace->mappings.items[i];
		if (map->step <= step && (map->protection & PROT_EXEC) && map->start <= address &&
		    address < map->end)
			return map;
	}
	return NULL;
}
