#include "cmd/pd-decode/state/frames.h"

#define CACHE_SLOTS ((size_t)1 << FRAME_CACHE_BITS)

void frames_init(struct frames *frames, struct modules *modules, struct kernel_maps *kernel,
		 struct embedded *embedded)
{
	*frames = (struct frames){ .modules = modules,
				   .kernel = kernel,
				   .embedded = embedded,
				   .cache = xcalloc(CACHE_SLOTS, sizeof(struct frame_slot)) };
}

void frames_release(struct frames *frames)
{
	free(frames->cache);
	embedded_free(frames->embedded);
}

void frames_trim(struct frames *frames)
{
	struct dictionary *dict = frames->modules->dict;
	if (likely(!dictionary_is_full(dict)))
		return;
	dictionary_forget(dict);
	memset(frames->cache, 0, CACHE_SLOTS * sizeof(struct frame_slot));
}

static struct kernel_place locate(struct frames *frames, const struct frame_context *context,
				  uint64_t address)
{
	if (context->mode == MODE_KERNEL)
		return kernel_maps_locate(frames->kernel, address);
	if (context->mode == MODE_GUEST_KERNEL)
		return (struct kernel_place){ frames->modules->guest_kernel, address };
	const struct mapping *map =
		context->mode == MODE_USER ? space_find(context->space, address) : NULL;
	if (map)
		return (struct kernel_place){ map->module, address - map->start + map->offset };
	return (struct kernel_place){ frames->modules->unknown, address };
}

/* The address by which simpleperf lists the symbols of this place. */
static uint64_t embedded_address(const struct embedded_file *file, const struct module *module,
				 const struct frame_context *context, uint64_t address,
				 uint64_t offset)
{
	if (module->kind == MODULE_JIT || file->kind == EMBEDDED_KERNEL ||
	    file->kind == EMBEDDED_ADDRESS_MAP)
		return address;
	if (file->kind == EMBEDDED_DEX)
		return offset;
	/* A module's symbols may come from kallsyms instead of its file. */
	if (file->kind == EMBEDDED_KERNEL_MODULE && embedded_symbol(file, address))
		return address;
	if (file->lowest_offset != OFFSET_UNKNOWN)
		return offset - file->lowest_offset + file->lowest_address;
	const struct mapping *map =
		context->mode == MODE_USER ? space_find(context->space, address) : NULL;
	return map ? address - map->start + file->lowest_address : address;
}

/* The name that the recording itself has for a place, if any, and the offset at which it starts. */
static string_id recorded_name(struct frames *frames, const struct frame_context *context,
			       uint64_t address, struct kernel_place place, uint64_t *start)
{
	struct dictionary *dict = frames->modules->dict;
	const struct module *module = &dict->modules.items[place.module];
	*start = 0;
	if (module->kind == MODULE_BPF)
		return module->name;
	if (!frames->embedded || module->kind == MODULE_UNKNOWN)
		return 0;
	const char *path =
		dictionary_string(dict, module->kind == MODULE_VDSO ? module->name : module->path);
	const struct embedded_file *file = embedded_file(frames->embedded, path);
	if (!file)
		return 0;
	uint64_t listed = embedded_address(file, module, context, address, place.offset);
	const struct embedded_symbol *symbol = embedded_symbol(file, listed);
	if (!symbol)
		return 0;
	*start = place.offset - (listed - symbol->start);
	return dictionary_add_bytes(dict, symbol->name, symbol->name_size);
}

frame_id frames_resolve(struct frames *frames, const struct frame_context *context,
			uint64_t address, bool is_return)
{
	struct dictionary *dict = frames->modules->dict;
	/* A call may be the last instruction of its mapping. */
	struct kernel_place place = locate(frames, context, address - is_return);
	struct frame frame = {
		.module = place.module,
		.offset = place.offset + is_return,
		.flags = is_return ? FRAME_RETURN : 0,
	};
	if (context->mode != MODE_USER && context->mode != MODE_GUEST_USER)
		frame.flags |= FRAME_KERNEL;

	uint64_t start;
	struct location level = { .function = recorded_name(frames, context, address - is_return,
							    place, &start) };
	if (!level.function)
		return dictionary_add_address(dict, frame.module, frame.offset, frame.flags);
	frame.symbol = (struct symbol){ .levels = &level, .level_count = 1, .start = start };
	return dictionary_add_frame(dict, &frame);
}
