#include "common/stream/text_writer.h"

#include "common/base/text.h"
#include "common/stream/space_slots.h"

#define PART_SEPARATORS ";|"

struct text_writer {
	struct dictionary *dict;
	struct buffer *text;
	struct sent_spaces spaces;
	VEC(module_id) line_modules; /* those that the current line has used */
	VEC(uint32_t) place_in_line; /* by module: its place there, counted from 1 */
	uint32_t frame_epoch;
	VEC(uint64_t) format_names; /* by string: what its #format line called it, or 0 */
};

struct text_writer *text_writer_new(struct dictionary *dict, struct buffer *text)
{
	struct text_writer *out = xcalloc(1, sizeof(*out));
	out->dict = dict;
	out->text = text;
	buffer_printf(text, "%s\t%d.%d\n", TEXT_STREAM_NAME, STREAM_VERSION, STREAM_MINOR_VERSION);
	return out;
}

void text_writer_free(struct text_writer *out)
{
	if (!out)
		return;
	sent_spaces_release(&out->spaces);
	vec_release(&out->format_names);
	vec_release(&out->line_modules);
	vec_release(&out->place_in_line);
	free(out);
}

/* Each of these writes `before`, which is a separator or a field's name, and then a value. */

static void put_string(struct text_writer *out, const char *before, string_id id,
		       const char *separators)
{
	buffer_add_text(out->text, before);
	if (id)
		text_escape(out->text, dictionary_string(out->dict, id), separators);
	else
		buffer_add_char(out->text, '-');
}

static void put_decimal(struct text_writer *out, const char *before, uint64_t value)
{
	buffer_add_text(out->text, before);
	buffer_add_decimal(out->text, value);
}

static void put_hex(struct text_writer *out, const char *before, uint64_t value)
{
	buffer_add_text(out->text, before);
	buffer_add_text(out->text, "0x");
	buffer_add_hex(out->text, value);
}

static void put_id(struct text_writer *out, const char *before, uint32_t id)
{
	if (id == NO_ID)
		put_string(out, before, 0, NULL);
	else
		put_decimal(out, before, id);
}

static void put_flags(struct text_writer *out, const char *before, unsigned flags,
		      const char *letters)
{
	buffer_add_text(out->text, before);
	for (size_t bit = 0; letters[bit]; bit++)
		if (flags >> bit & 1)
			buffer_add_char(out->text, letters[bit]);
	if (!flags)
		buffer_add_char(out->text, '-');
}

static void put_module(struct text_writer *out, const char *before, module_id id)
{
	const struct module *module = &out->dict->modules.items[id];
	buffer_add_text(out->text, before);
	buffer_add_text(out->text, module_kind_name(module->kind));
	put_string(out, "|", module->name, PART_SEPARATORS);
	put_string(out, "|", module->path, PART_SEPARATORS);
	put_string(out, "|", module->build_id, PART_SEPARATORS);
	put_decimal(out, "|", module->pid);
	put_decimal(out, "|", module->device_major);
	put_decimal(out, "|", module->device_minor);
	put_decimal(out, "|", module->inode);
	put_decimal(out, "|", module->inode_generation);
	if (!module->base && !module->anchor && !module->release && !module->size)
		return;
	put_hex(out, "|", module->base);
	put_string(out, "|", module->anchor, PART_SEPARATORS);
	put_string(out, "|", module->release, PART_SEPARATORS);
	if (module->size)
		put_hex(out, "|", module->size);
}

static uint32_t place_of_module(struct text_writer *out, module_id module)
{
	uint32_t *place = vec_at(&out->place_in_line, module);
	if (module && !*place) {
		vec_push(&out->line_modules, module);
		*place = out->line_modules.count;
	}
	return *place;
}

static void put_frame(struct text_writer *out, const char *before, frame_id id)
{
	const struct frame *frame = &out->dict->frames.items[id];
	put_decimal(out, before, place_of_module(out, frame->module));
	put_hex(out, "|", frame->offset);
	put_flags(out, "|", frame->flags, FRAME_FLAG_LETTERS);
	const struct symbol *symbol = &frame->symbol;
	if (symbol->level_count || symbol->start)
		put_hex(out, "|", symbol->start);
	if (!symbol->level_count)
		return;
	put_string(out, "|", symbol->levels[0].linkage_name, PART_SEPARATORS);
	put_string(out, "|", symbol->twin, PART_SEPARATORS);
	for (uint32_t i = 0; i < symbol->level_count; i++) {
		const struct location *level = &symbol->levels[i];
		put_string(out, "|", level->function, PART_SEPARATORS);
		put_string(out, "|", level->file, PART_SEPARATORS);
		put_decimal(out, "|", level->line);
		const string_id linkage_name = i ? level->linkage_name : 0;
		if (!level->column && !level->discriminator && !level->declaration_line &&
		    !linkage_name)
			continue;
		put_decimal(out, ":", level->column);
		put_decimal(out, ":", level->discriminator);
		put_decimal(out, ":", level->declaration_line);
		if (linkage_name)
			put_string(out, ":", linkage_name, PART_SEPARATORS ":");
	}
}

static void put_name(struct text_writer *out, const char *before, frame_id frame, uint32_t level,
		     const char *separators)
{
	put_string(out, before, dictionary_frame_name(out->dict, frame, level), separators);
}

static void put_fixed_fields(struct text_writer *out, const struct sample *sample)
{
	const struct dictionary *dict = out->dict;
	if (sample->time == NO_TIME)
		buffer_add_char(out->text, '-');
	else
		buffer_add_time(out->text, sample->time);
	put_string(out, "\t", dict->events.items[sample->event].name, NULL);
	put_id(out, "\t", sample->cpu);
	put_id(out, "\t", sample->pid);
	put_id(out, "\t", sample->tid);
	put_string(out, "\t", sample->comm, NULL);
	put_decimal(out, "\t", sample->period);
	buffer_add_char(out->text, '\t');
	text_escape(out->text, dictionary_module_name(dict, dict->frames.items[sample->ip].module),
		    NULL);
	put_name(out, "\t", sample->ip, 0, NULL);

	const char *before = "\t";
	for (uint32_t i = sample->stack.depth; i--;) {
		frame_id frame = sample->stack.frames[i];
		uint32_t count = frame_name_count(&dict->frames.items[frame]);
		for (uint32_t level = 0; level < count; level++, before = ";")
			put_name(out, before, frame, level, ";");
	}

	if (!sample->branch_count)
		buffer_add_text(out->text, "\t-");
	for (uint32_t i = 0; i < sample->branch_count; i++) {
		const struct jump *jump = &dict->jumps.items[sample->branches[i].jump];
		put_name(out, i ? ";" : "\t", jump->from, 0, ";>");
		put_name(out, ">", jump->to, 0, ";>");
	}
}

static void put_labels(struct text_writer *out, struct labels labels)
{
	for (struct label label; labels_next(&labels, &label);) {
		buffer_add_text(out->text, "\t@");
		text_escape(out->text, label.name, "=");
		buffer_add_char(out->text, '=');
		/* An escape keeps a string from being read as a number. */
		if (!label.is_number && text_is_label_number(label.value))
			buffer_printf(out->text, "\\x%02x%s", *label.value, label.value + 1);
		else
			text_escape(out->text, label.value, NULL);
	}
}

static void put_values(struct text_writer *out, const struct sample *sample)
{
	const struct event *event = &out->dict->events.items[sample->event];
	if (sample->count != 1)
		put_decimal(out, "\tcount=", sample->count);
	if (sample->stop != STOP_NONE)
		buffer_printf(out->text, "\tstop=%s", stop_reason_name(sample->stop));
	if (sample->stack_needed)
		put_decimal(out, "\tstack_needed=", sample->stack_needed);
	if (sample->has & SAMPLE_HAS_FP_CHAIN)
		buffer_add_text(out->text, "\tchain=fp");
	if (event->unit)
		put_string(out, "\tunit=", event->unit, NULL);
	if (event->branch_filter)
		put_hex(out, "\tbranch_filter=", event->branch_filter);
	if (sample->has & SAMPLE_HAS_ADDRESS)
		put_hex(out, "\taddr=", sample->address);
	if (sample->has & SAMPLE_HAS_WEIGHT)
		put_decimal(out, "\tweight=", sample->weight);
	if (sample->has & SAMPLE_HAS_DATA_SOURCE)
		put_hex(out, "\tdata_src=", sample->data_source);
	if (sample->raw_size) {
		buffer_add_text(out->text, "\traw=");
		buffer_add_hex_bytes(out->text, sample->raw, sample->raw_size);
	}
}

static void put_branch_details(struct text_writer *out, const struct branch *branches,
			       uint32_t count)
{
	const struct jump *jumps = out->dict->jumps.items;
	for (uint32_t i = 0; i < count; i++)
		put_decimal(out, i ? ";" : "\tcycles=", branches[i].cycles);
	for (uint32_t i = 0; i < count; i++)
		put_flags(out, i ? ";" : "\tbranch_flags=", jumps[branches[i].jump].flags,
			  BRANCH_FLAG_LETTERS);
	for (uint32_t i = 0; i < count; i++)
		put_decimal(out, i ? ";" : "\tbranch_types=", jumps[branches[i].jump].type);
	for (uint32_t i = 0; i < count; i++)
		put_frame(out, i ? ";" : "\tfrom=", jumps[branches[i].jump].from);
	for (uint32_t i = 0; i < count; i++)
		put_frame(out, i ? ";" : "\tto=", jumps[branches[i].jump].to);
}

static void put_shifts(struct text_writer *out)
{
	size_t count = out->line_modules.count;
	while (count && !dictionary_shifts(out->dict, out->line_modules.items[count - 1]).count)
		count--;
	for (size_t i = 0; i < count; i++) {
		const struct shifts shifts =
			dictionary_shifts(out->dict, out->line_modules.items[i]);
		buffer_add_text(out->text, i ? ";" : "\tshifts=");
		if (!shifts.count)
			buffer_add_char(out->text, '-');
		for (size_t j = 0; j < shifts.count; j++) {
			put_hex(out, j ? "|" : "", shifts.items[j].by);
			if (shifts.items[j].from)
				put_hex(out, ":", shifts.items[j].from);
		}
	}
}

static void put_frames(struct text_writer *out, const struct sample *sample)
{
	put_branch_details(out, sample->branches, sample->branch_count);
	const struct stack *stack = &sample->stack;
	for (uint32_t i = stack->depth; i--;)
		put_frame(out, i + 1 < stack->depth ? ";" : "\tframes=", stack->frames[i]);
	if (sample->ip != stack->frames[0])
		put_frame(out, "\tip=", sample->ip);
	if (sample->has & SAMPLE_HAS_DATA_PLACE) {
		put_decimal(out, "\tdata_place=", place_of_module(out, sample->data_module));
		put_hex(out, "|", sample->data_offset);
	}

	put_shifts(out);
	for (size_t i = 0; i < out->line_modules.count; i++) {
		module_id module = out->line_modules.items[i];
		put_module(out, i ? ";" : "\tmodules=", module);
		out->place_in_line.items[module] = 0;
	}
	out->line_modules.count = 0;
}

static uint32_t put_space(struct text_writer *out, const struct addrspace *space)
{
	struct space_update update = sent_spaces_update(&out->spaces, space);
	if (update.clear_first)
		buffer_printf(out->text, "#space\t%u\n", update.slot);
	for (size_t i = 0; i < update.count; i++) {
		const struct mapping *map = &update.maps[i];
		put_decimal(out, "#map\t", update.slot);
		put_hex(out, "\t", map->start);
		put_hex(out, "\t", map->end);
		put_hex(out, "\t", map->offset);
		put_flags(out, "\t", map->executable, "x");
		put_module(out, "\t", map->module);
		buffer_add_char(out->text, '\n');
	}
	return update.slot;
}

/* A format is called by its hash, so lines of different streams may be mixed. */
static uint64_t put_format(struct text_writer *out, string_id format)
{
	if (out->frame_epoch != out->dict->frame_epoch)
		out->format_names.count = 0;
	out->frame_epoch = out->dict->frame_epoch;
	uint64_t *name = vec_at(&out->format_names, format);
	if (*name)
		return *name;
	const char *text = dictionary_string(out->dict, format);
	*name = hash_bytes(text, strlen(text)) ?: 1;
	put_hex(out, "#format\t", *name);
	put_string(out, "\t", format, NULL);
	buffer_add_char(out->text, '\n');
	return *name;
}

static void put_user_state(struct text_writer *out, const struct user_state *user, uint32_t slot)
{
	buffer_printf(out->text, "\tarch=%s", arch_name(user->arch));
	put_decimal(out, "\tspace=", slot);
	put_hex(out, "\tregs=", user->register_mask);
	for (int i = 0; i < __builtin_popcountll(user->register_mask); i++)
		put_hex(out, ";", user->registers[i]);
	put_decimal(out, "\tstack_limit=", user->stack_limit);
	if (user->stack && user->stack_size) {
		buffer_add_text(out->text, "\tstack_bytes=");
		buffer_add_hex_bytes(out->text, user->stack, user->stack_size);
	}
}

void text_writer_put(struct text_writer *out, const struct sample *sample)
{
	bool has_user_state = sample->has & SAMPLE_HAS_USER_STATE;
	uint32_t slot = has_user_state ? put_space(out, sample->user.space) : 0;
	const uint64_t format = sample->raw_format ? put_format(out, sample->raw_format) : 0;
	put_fixed_fields(out, sample);
	put_labels(out, sample->labels);
	put_values(out, sample);
	if (format)
		put_hex(out, "\tformat=", format);
	put_frames(out, sample);
	if (has_user_state)
		put_user_state(out, &sample->user, slot);
	buffer_add_char(out->text, '\n');
}

static void put_listing(struct text_writer *out, const struct stored_listing *listing)
{
	put_module(out, "#code\t", listing->module);
	put_string(out, "\t", listing->name, NULL);
	put_hex(out, "\t", listing->start);
	/* The text has its escapes already, unless it came from a damaged binary stream. */
	AUTO_FREE char *copy = xstrdup(listing->text);
	for (char *rest = copy; rest;) {
		buffer_add_char(out->text, '\t');
		text_make_printable(out->text, strsep(&rest, "\t"));
	}
	buffer_add_char(out->text, '\n');
}

void text_writer_end(struct text_writer *out)
{
	vec_each(&out->dict->remarks.listings, listing)
		put_listing(out, listing);
	vec_each(&out->dict->remarks.origins.keys, origin)
		buffer_printf(out->text, "#origin\t%s\n", (const char *)origin->bytes);
	vec_each(&out->dict->remarks.notes, note) {
		put_string(out, "#note\t", note->kind, NULL);
		put_string(out, "\t", note->text, NULL);
		if (note->count)
			put_decimal(out, "\tcount=", note->count);
		if (note->module)
			put_module(out, "\tmodule=", note->module);
		buffer_add_char(out->text, '\n');
	}
	buffer_add_text(out->text, "#end\n");
}
