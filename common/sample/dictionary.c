#include "common/sample/dictionary.h"

struct dictionary *dictionary_new(void)
{
	struct dictionary *dict = xcalloc(1, sizeof(*dict));
	pool_add(&dict->strings, "", 0, LASTING);
	dictionary_add_event(dict, &(struct event){ 0 });
	dictionary_add_module(dict, &(struct module){ 0 });
	vec_push(&dict->frames, (struct frame){ 0 });
	vec_push(&dict->jumps, (struct jump){ 0 });
	return dict;
}

void dictionary_forget(struct dictionary *dict)
{
	dict->frames.count = dict->jumps.count = 1;
	dict->frame_epoch++;
	pairmap_release(&dict->bare_frame_index);
	pairmap_release(&dict->jump_index);
	interner_release(&dict->named_frame_index);
	interner_release(&dict->levels);
	vec_release(&dict->named_frames);

	for (event_id id = 0; id < dict->events.count; id++)
		if (pool_lifetime(&dict->event_index, id) == PASSING)
			dict->events.items[id] = (struct event){ 0 };
	for (module_id id = 0; id < dict->modules.count; id++)
		if (pool_lifetime(&dict->module_index, id) == PASSING)
			dict->modules.items[id] = (struct module){ 0 };
	pool_forget_passing(&dict->event_index);
	pool_forget_passing(&dict->module_index);
	pool_forget_passing(&dict->strings);
}

void dictionary_free(struct dictionary *dict)
{
	if (!dict)
		return;
	dictionary_forget(dict);
	pool_release(&dict->strings);
	pool_release(&dict->module_index);
	pool_release(&dict->event_index);
	remarks_release(&dict->remarks);
	interner_release(&dict->shift_lists);
	vec_release(&dict->shifts);
	vec_release(&dict->events);
	vec_release(&dict->modules);
	vec_release(&dict->frames);
	vec_release(&dict->jumps);
	free(dict);
}

string_id dictionary_add_string(struct dictionary *dict, const char *text)
{
	return text ? pool_add(&dict->strings, text, strlen(text), LASTING) : 0;
}

string_id dictionary_add_bytes(struct dictionary *dict, const char *text, size_t size)
{
	return size ? pool_add(&dict->strings, text, strnlen(text, size), LASTING) : 0;
}

string_id dictionary_add_passing(struct dictionary *dict, const char *text, size_t size)
{
	return size ? pool_add(&dict->strings, text, strnlen(text, size), PASSING) : 0;
}

event_id dictionary_add_event(struct dictionary *dict, const struct event *event)
{
	const enum lifetime lifetime = pool_lifetime(&dict->strings, event->name);
	const event_id id =
		pool_add(&dict->event_index, &event->name, sizeof(event->name), lifetime);
	/* A line of text may have named the event without describing it. */
	struct event *known = vec_at(&dict->events, id);
	known->name = event->name;
	known->unit = known->unit ?: event->unit;
	known->has_mixed_units |= event->unit && event->unit != known->unit;
	known->branch_filter = known->branch_filter ?: event->branch_filter;
	if (pool_lifetime(&dict->event_index, id) == LASTING)
		pool_keep(&dict->strings, known->unit);
	return id;
}

void dictionary_keep_module(struct dictionary *dict, module_id id)
{
	const struct module *module = &dict->modules.items[id];
	const string_id strings[] = { module->name, module->path, module->build_id, module->anchor,
				      module->release };
	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		pool_keep(&dict->strings, strings[i]);
	pool_keep(&dict->module_index, id);
}

module_id dictionary_add_module(struct dictionary *dict, const struct module *module)
{
	_Static_assert(sizeof(*module) == 64, "a key must have no padding");
	struct module identity = *module;
	if (module->kind != MODULE_JIT && !module_is_placed(module))
		identity.pid = 0;
	/* Stages keep what they learn of a real module, but have no work for a made-up one. */
	const enum lifetime lifetime = module->kind == MODULE_UNKNOWN
					       ? pool_lifetime(&dict->strings, module->name)
					       : LASTING;
	const module_id id = pool_add(&dict->module_index, &identity, sizeof(identity), lifetime);
	struct module *known = vec_at(&dict->modules, id);
	if (!known->kind && !known->name && !known->pid && id)
		*known = *module;
	if (lifetime == LASTING)
		dictionary_keep_module(dict, id);
	return id;
}

bool dictionary_set_shifts(struct dictionary *dict, module_id module, struct shifts shifts)
{
	if (shifts.count > MOST_SHIFTS)
		return false;
	for (size_t i = 1; i < shifts.count; i++)
		if (shifts.items[i].from <= shifts.items[i - 1].from)
			return false;
	/* A made-up module has no file, and its number may go to another. */
	if (!shifts.count || dict->modules.items[module].kind == MODULE_UNKNOWN)
		return true;
	const uint32_t list =
		interner_add(&dict->shift_lists, shifts.items, shifts.count * sizeof(struct shift));
	shifts.items = dict->shift_lists.keys.items[list].bytes;
	*vec_at(&dict->shifts, module) = shifts;
	return true;
}

uint64_t dictionary_vaddr(const struct dictionary *dict, module_id module, uint64_t offset)
{
	const struct shifts shifts = dictionary_shifts(dict, module);
	for (size_t i = shifts.count; i--;)
		if (shifts.items[i].from <= offset)
			return offset + shifts.items[i].by;
	const struct module *known = &dict->modules.items[module];
	const bool needs_file = known->kind == MODULE_FILE || known->kind == MODULE_VDSO ||
				known->kind == MODULE_UNKNOWN;
	return needs_file ? NO_ADDRESS : known->base + offset;
}

string_id dictionary_build(struct dictionary *dict, module_id module)
{
	const char *digits = dictionary_string(dict, dict->modules.items[module].build_id);
	size_t size = strlen(digits);
	while (size && digits[size - 1] == '0')
		size--;
	return dictionary_add_bytes(dict, digits, size);
}

frame_id dictionary_add_address(struct dictionary *dict, module_id module, uint64_t offset,
				uint32_t flags)
{
	uint64_t place = (uint64_t)flags << 32 | module;
	frame_id id = pairmap_get(&dict->bare_frame_index, offset, place);
	if (!id) {
		id = dict->frames.count;
		vec_push(&dict->frames,
			 (struct frame){ .module = module, .flags = flags, .offset = offset });
		pairmap_put(&dict->bare_frame_index, offset, place, id);
	}
	return id;
}

/* Points the symbol at our own copy of its levels, and returns that copy's number. */
static uint32_t keep_levels(struct dictionary *dict, struct symbol *symbol)
{
	uint32_t id = interner_add(&dict->levels, symbol->levels,
				   symbol->level_count * sizeof(*symbol->levels));
	symbol->levels = dict->levels.keys.items[id].bytes;
	return id;
}

frame_id dictionary_add_frame(struct dictionary *dict, const struct frame *frame)
{
	if (!frame->symbol.level_count && !frame->symbol.start)
		return dictionary_add_address(dict, frame->module, frame->offset, frame->flags);

	struct frame copy = *frame;
	const uint64_t key[] = {
		(uint64_t)frame->symbol.twin << 32 | keep_levels(dict, &copy.symbol),
		(uint64_t)frame->flags << 32 | frame->module,
		frame->offset,
		frame->symbol.start,
	};
	uint32_t rank = interner_add(&dict->named_frame_index, key, sizeof(key));
	if (rank == dict->named_frames.count) {
		vec_push(&dict->named_frames, dict->frames.count);
		vec_push(&dict->frames, copy);
	}
	return dict->named_frames.items[rank];
}

void dictionary_name_frame(struct dictionary *dict, frame_id frame, const struct symbol *symbol,
			   uint32_t flags)
{
	struct frame *named = &dict->frames.items[frame];
	named->flags |= flags;
	named->symbol = symbol->level_count ? *symbol : (struct symbol){ .start = symbol->start };
	if (symbol->level_count)
		keep_levels(dict, &named->symbol);
}

jump_id dictionary_add_jump(struct dictionary *dict, const struct jump *jump)
{
	const uint64_t ends = (uint64_t)jump->from << 32 | jump->to;
	const uint64_t manner = jump->flags << 8 | jump->type;
	jump_id id = pairmap_get(&dict->jump_index, ends, manner);
	if (!id) {
		id = dict->jumps.count;
		vec_push(&dict->jumps, *jump);
		pairmap_put(&dict->jump_index, ends, manner, id);
	}
	return id;
}

const char *dictionary_module_name(const struct dictionary *dict, module_id module)
{
	string_id name = dict->modules.items[module].name;
	return name ? dictionary_string(dict, name) : "[unknown]";
}

string_id dictionary_name_of(struct dictionary *dict, const struct frame *frame, uint32_t level)
{
	if (level < frame->symbol.level_count)
		return frame->symbol.levels[level].function;
	AUTO_BUFFER name = { 0 };
	buffer_add_text(&name, dictionary_module_name(dict, frame->module));
	if (!(frame->flags & FRAME_NO_OFFSET)) {
		buffer_add_text(&name, "+0x");
		buffer_add_hex(&name, frame->offset);
	}
	return dictionary_add_passing(dict, name.bytes, name.size);
}

string_id dictionary_function_name(struct dictionary *dict, const struct frame *frame,
				   uint32_t level)
{
	struct frame at_start = *frame;
	at_start.offset = frame->symbol.start ?: frame->offset;
	return dictionary_name_of(dict, &at_start, level);
}

string_id dictionary_frame_name(struct dictionary *dict, frame_id frame, uint32_t level)
{
	return dictionary_name_of(dict, &dict->frames.items[frame], level);
}
