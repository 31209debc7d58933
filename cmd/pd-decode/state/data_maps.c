#include "cmd/pd-decode/state/data_maps.h"

#include "cmd/pd-decode/state/space.h"
#include "common/base/text.h"

#define LARGEST_PAGE ((uint64_t)64 << 10)
/* Linkers align segments to 2 MiB at most. */
#define LARGEST_GAP ((uint64_t)4 << 20)
/* How far above the program the kernel may start its heap. */
#define HEAP_DISTANCE_MOST (((uint64_t)1 << 30) + LARGEST_PAGE)
/* A stack grows only after the fault below it has been sampled. */
#define STACK_GROWTH_MOST ((uint64_t)8 << 20)

/* The file whose start was mapped last. It is an image once it has both code and data. */
struct load {
	module_id module;
	uint64_t start, end;
	bool has_code, has_data;
	bool in_first_page; /* so far: the next segment may have offset 0 too */
	bool has_writable;
	uint64_t bss_start; /* the end of its latest map, if that is writable */
	bool is_latest; /* nothing else has been mapped since */
};

struct data_maps {
	struct space space; /* `executable` marks the parts of images */
	struct load load;
	bool awaits_heap;
	uint64_t program_start, program_end; /* of the first image */
	struct mapping stack;
};

struct data_maps *data_maps_new(struct dictionary *dict, bool at_exec)
{
	struct data_maps *maps = xmalloc(sizeof(*maps));
	*maps = (struct data_maps){ .space = space_new(dict), .awaits_heap = at_exec };
	return maps;
}

struct data_maps *data_maps_fork(struct data_maps *parent)
{
	struct data_maps *maps = xmalloc(sizeof(*maps));
	*maps = *parent;
	maps->space = space_fork(&parent->space);
	return maps;
}

void data_maps_free(struct data_maps *maps)
{
	if (maps)
		space_release(&maps->space);
	free(maps);
}

static uint64_t image_start(const struct mapping *part)
{
	return part->start - part->offset;
}

static const struct mapping *image_part_at(const struct data_maps *maps, uint64_t address)
{
	const struct mapping *part = space_find(&maps->space, address);
	return part && part->executable ? part : NULL;
}

/* The part of an image that holds `last`, if the same image holds `first`. */
static const struct mapping *image_part_from(const struct data_maps *maps, uint64_t first,
					     uint64_t last)
{
	const struct mapping *low = image_part_at(maps, first);
	const struct mapping *high = low ? image_part_at(maps, last) : NULL;
	return high && high->module == low->module && image_start(high) == image_start(low) ? high
											    : NULL;
}

static void add_to_image(struct data_maps *maps, struct dictionary *dict, uint64_t start,
			 uint64_t end)
{
	struct load *load = &maps->load;
	space_map(&maps->space, dict,
		  &(struct mapping){ start, end, start - load->start, load->module, true });
	load->end = end > load->end ? end : load->end;
	if (!maps->program_end || maps->program_start == load->start) {
		maps->program_start = load->start;
		maps->program_end = load->end;
	}
}

static bool is_image(const struct load *load)
{
	return load->has_code && load->has_data;
}

/* Most loaders map the image's whole extent first, and then its segments over that. */
static bool continues(const struct load *load, const struct map_record *map, module_id module)
{
	if (module != load->module || map->start <= load->start)
		return false;
	/* A file that was mapped to be read, and is now loaded in its place, starts afresh. */
	if (!map->offset && !load->has_code && (!map->executable || map->end == load->end))
		return false;
	if (map->end <= load->end)
		return true;
	return map->start >= load->end && map->start - load->end <= LARGEST_GAP &&
	       (map->offset || (load->in_first_page && (map->writable || !load->has_writable)));
}

static void note_segment(struct load *load, const struct map_record *map)
{
	load->has_code |= map->executable;
	load->has_data |= !map->executable || map->writable;
	load->has_writable |= map->writable;
	load->in_first_page = !map->offset && map->end - map->start <= LARGEST_PAGE;
	load->bss_start = map->writable ? map->end : 0;
	load->is_latest = true;
}

static void add_file(struct data_maps *maps, struct dictionary *dict, const struct map_record *map,
		     module_id module)
{
	struct load *load = &maps->load;
	const bool was_image = is_image(load);
	if (continues(load, map, module)) {
		note_segment(load, map);
		if (is_image(load) && !was_image)
			add_to_image(maps, dict, load->start, load->end);
		if (is_image(load) && map->end > load->end)
			add_to_image(maps, dict, map->start, map->end);
		if (is_image(load))
			return;
		load->end = map->end > load->end ? map->end : load->end;
	} else {
		load->is_latest = false;
		/* mprotect() reports a map again, as it does for RELRO. */
		const struct mapping *part = image_part_from(maps, map->start, map->end - 1);
		if (part && part->module == module)
			return;
		if (!map->offset) {
			*load = (struct load){ .module = module,
					       .start = map->start,
					       .end = map->end };
			note_segment(load, map);
		}
	}
	space_map(&maps->space, dict,
		  &(struct mapping){ .start = map->start, .end = map->end, .module = module });
}

/* Gives the .bss at the start of an anonymous map to its image, and returns where the rest starts.
 * The kernel joins neighbouring maps, and reports them as one each time that either is made. */
static uint64_t take_bss(struct data_maps *maps, struct dictionary *dict,
			 const struct map_record *map, bool is_heap)
{
	struct load *load = &maps->load;
	const struct mapping *part = image_part_from(maps, map->start - 1, map->start);
	const uint64_t end = part && part->end < map->end ? part->end : map->end;
	if (part && part->start == map->start)
		return end;
	if (!is_image(load) || map->start != load->bss_start ||
	    (part ? image_start(part) != load->start : !load->is_latest || is_heap))
		return map->start;
	add_to_image(maps, dict, map->start, end);
	return end;
}

/* Newer kernels give the heap no name until it grows for the second time. */
static bool starts_heap(const struct data_maps *maps, uint64_t start)
{
	return maps->awaits_heap && maps->program_end && start >= maps->program_end &&
	       start - maps->program_end <= HEAP_DISTANCE_MOST;
}

static void add_anonymous(struct data_maps *maps, struct modules *modules,
			  const struct map_record *map, module_id module)
{
	const bool is_stack = starts_with(map->path, "[stack");
	bool is_heap = !strcmp(map->path, "[heap]");
	struct mapping rest = { .start = take_bss(maps, modules->dict, map, is_heap),
				.end = map->end };
	maps->load.is_latest = false;
	if (rest.start == rest.end)
		return;
	is_heap |= !strcmp(map->path, "//anon") && starts_heap(maps, rest.start);
	maps->awaits_heap &= !is_heap;
	rest.module = is_heap			   ? modules_add_area(modules, "[heap]")
		      : is_stack		   ? modules_add_area(modules, "[stack]")
		      : module == modules->unknown ? modules_add_anonymous(modules, map)
						   : module;
	if (!strcmp(map->path, "[stack]"))
		maps->stack = rest;
	space_map(&maps->space, modules->dict, &rest);
}

void data_maps_add(struct data_maps *maps, struct modules *modules, const struct map_record *map,
		   module_id module)
{
	if (map->start >= map->end)
		return;
	const enum module_kind kind = modules->dict->modules.items[module].kind;
	if (kind == MODULE_FILE)
		add_file(maps, modules->dict, map, module);
	else if (kind == MODULE_JIT || module == modules->unknown)
		add_anonymous(maps, modules, map, module);
	else
		space_map(&maps->space, modules->dict,
			  &(struct mapping){
				  .start = map->start, .end = map->end, .module = module });
}

struct data_place data_maps_locate(const struct data_maps *maps, uint64_t address)
{
	const struct mapping *map = space_find(&maps->space, address);
	if (map)
		return (struct data_place){ map->module, map->executable,
					    address - image_start(map) };
	const bool is_stack = maps->stack.start - address <= STACK_GROWTH_MOST;
	return (struct data_place){ .module = is_stack ? maps->stack.module : 0 };
}
