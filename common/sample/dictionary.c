#include "common/sample/dictionary.h"

struct dictionary *dictionary_new(void)
{
	struct dictionary *dict = xcalloc(1, sizeof(*dict));
	interner_add(&dict->strings, "", 0);
	vec_push(&dict->events, (struct event){ 0 });
	dictionary_add_module(dict, &(struct module){ 0 });
	vec_push(&dict->frames, (struct frame){ 0 });
	vec_push(&dict->jumps, (struct jump){ 0 });
	return dict;
}

void dictionary_forget_frames(struct dictionary *dict)
{
	dict->frames.count = dict->jumps.count = 1;
	dict->frame_epoch++;
	pairmap_release(&dict->bare_frame_index);
	pairmap_release(&dict->jump_index);
	interner_release(&dict->named_frame_index);
	interner_release(&dict->levels);
	vec_release(&dict->named_frames);
}

void dictionary_free(struct dictionary *dict)
{
	if (!dict)
		return;
	dictionary_forget_frames(dict);
	interner_release(&dict->strings);
	interner_release(&dict->module_index);
	pairmap_release(&dict->event_index);
	pairmap_release(&dict->note_index);
	vec_release(&dict->events);
	vec_release(&dict->modules);
	vec_release(&dict->frames);
	vec_release(&dict->jumps);
	vec_release(&dict->notes);
	free(dict);
}

string_id dictionary_add_string(struct dictionary *dict, const char *text)
{
	return text ? interner_add(&dict->strings, text, strlen(text)) : 0;
}

string_id dictionary_add_bytes(struct dictionary *dict, const char *text, size_t size)
{
	return size ? interner_add(&dict->strings, text, strnlen(text, size)) : 0;
}

event_id dictionary_add_event(struct dictionary *dict, const struct event *event)
{
	event_id id = pairmap_get(&dict->event_index, event->name, 0);
	if (!id) {
		id = dict->events.count;
		vec_push(&dict->events, *event);
		pairmap_put(&dict->event_index, event->name, 0, id);
	}
	/* A line of text may have named the event without describing it. */
	struct event *known = &dict->events.items[id];
	known->unit = known->unit ? known->unit : event->unit;
	known->branch_filter = known->branch_filter ? known->branch_filter : event->branch_filter;
	return id;
}

module_id dictionary_add_module(struct dictionary *dict, const struct module *module)
{
	_Static_assert(sizeof(*module) == 64, "a key must have no padding");
	struct module identity = *module;
	if (module->kind != MODULE_JIT)
		identity.pid = 0;
	module_id id = interner_add(&dict->module_index, &identity, sizeof(identity));
	if (id == dict->modules.count)
		vec_push(&dict->modules, *module);
	return id;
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
	if (!frame->symbol.level_count)
		return dictionary_add_address(dict, frame->module, frame->offset, frame->flags);

	struct frame copy = *frame;
	const uint64_t key[] = {
		keep_levels(dict, &copy.symbol),
		(uint64_t)frame->flags << 32 | frame->module,
		(uint64_t)frame->symbol.twin << 32 | frame->symbol.linkage_name,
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
	named->symbol = symbol->level_count ? *symbol : (struct symbol){ 0 };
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

static void index_note(struct dictionary *dict, const struct note *note, uint64_t position)
{
	pairmap_put(&dict->note_index, (uint64_t)note->kind << 32 | note->text, note->module,
		    position);
}

void dictionary_add_note(struct dictionary *dict, const char *kind, module_id module,
			 uint64_t count, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);

	struct note note = { .module = module, .count = count };
	note.kind = dictionary_add_string(dict, kind);
	note.text = dictionary_add_string(dict, text);
	uint64_t position =
		pairmap_get(&dict->note_index, (uint64_t)note.kind << 32 | note.text, module);
	if (position) {
		dict->notes.items[position - 1].count += count;
		return;
	}
	vec_push(&dict->notes, note);
	index_note(dict, &note, dict->notes.count);
}

void dictionary_drop_notes(struct dictionary *dict, const char *kind,
			   bool (*applies)(const void *context, module_id module),
			   const void *context)
{
	string_id dropped = dictionary_add_string(dict, kind);
	size_t kept = 0;
	for (size_t i = 0; i < dict->notes.count; i++) {
		struct note note = dict->notes.items[i];
		if ((!kind || note.kind == dropped) &&
		    (!applies || applies(context, note.module))) {
			index_note(dict, &note, 0);
			continue;
		}
		dict->notes.items[kept++] = note;
		if (kept != i + 1)
			index_note(dict, &note, kept);
	}
	dict->notes.count = kept;
}

void dictionary_swap_remarks(struct dictionary *dict, struct remarks *remarks)
{
	SWAP(dict->notes, remarks->notes);
	SWAP(dict->note_index, remarks->note_index);
	vec_at(&remarks->branch_filters, dict->events.count);
	for (event_id event = 0; event < dict->events.count; event++)
		SWAP(dict->events.items[event].branch_filter, remarks->branch_filters.items[event]);
}

void remarks_release(struct remarks *remarks)
{
	vec_release(&remarks->branch_filters);
	vec_release(&remarks->notes);
	pairmap_release(&remarks->note_index);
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
	return dictionary_add_bytes(dict, name.bytes, name.size);
}

string_id dictionary_frame_name(struct dictionary *dict, frame_id frame, uint32_t level)
{
	return dictionary_name_of(dict, &dict->frames.items[frame], level);
}
