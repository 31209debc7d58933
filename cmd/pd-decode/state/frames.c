#include "cmd/pd-decode/state/frames.h"

#define CACHE_SLOTS ((size_t)1 << FRAME_CACHE_BITS)

void frames_init(struct frames *frames, struct modules *modules, struct kernel *kernel)
{
	*frames = (struct frames){ .modules = modules,
				   .kernel = kernel,
				   .cache = xcalloc(CACHE_SLOTS, sizeof(struct frame_slot)) };
}

void frames_release(struct frames *frames)
{
	free(frames->cache);
}

void frames_trim(struct frames *frames)
{
	struct dictionary *dict = frames->modules->dict;
	if (likely(dict->frames.count <= DICTIONARY_FRAMES_ENOUGH))
		return;
	dictionary_forget_frames(dict);
	memset(frames->cache, 0, CACHE_SLOTS * sizeof(struct frame_slot));
}

static struct place locate(struct frames *frames, const struct context *context, uint64_t address)
{
	if (context->mode == MODE_KERNEL)
		return kernel_locate(frames->kernel, address);
	if (context->mode == MODE_GUEST_KERNEL)
		return (struct place){ frames->modules->guest_kernel, address };
	const struct mapping *map =
		context->mode == MODE_USER ? addrspace_find(context->space, address) : NULL;
	if (map)
		return (struct place){ map->module, address - map->start + map->offset };
	return (struct place){ frames->modules->unknown, address };
}

frame_id frames_resolve(struct frames *frames, const struct context *context, uint64_t address,
			bool is_return)
{
	struct dictionary *dict = frames->modules->dict;
	/* A call may be the last instruction of its mapping. */
	struct place place = locate(frames, context, address - is_return);
	struct frame frame = {
		.module = place.module,
		.offset = place.offset + is_return,
		.flags = is_return ? FRAME_RETURN : 0,
	};
	if (context->mode != MODE_USER && context->mode != MODE_GUEST_USER)
		frame.flags |= FRAME_KERNEL;

	const struct module *module = &dict->modules.items[place.module];
	if (module->kind != MODULE_BPF || !module->name)
		return dictionary_add_address(dict, frame.module, frame.offset, frame.flags);
	struct location level = { .function = module->name };
	frame.symbol = (struct symbol){ .levels = &level, .level_count = 1 };
	return dictionary_add_frame(dict, &frame);
}
