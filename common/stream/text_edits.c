#include "common/stream/text_edits.h"

#include "common/base/text.h"

#define ADDED SIZE_MAX

struct origin {
	size_t detail;
	uint32_t level;
};

struct text_edits {
	struct dictionary *dict;
	/* The names that the line has now, those that its details imply, and for each of the
	 * first, its place among the second or ADDED. */
	VEC(uint64_t) now, before;
	VEC(size_t) match;
	VEC(struct origin) origins; /* of each name in `before` */
	VEC(struct location) levels;
	frame_list frames;
	VEC(struct branch) branches;
};

struct text_edits *text_edits_new(struct dictionary *dict)
{
	struct text_edits *edits = xcalloc(1, sizeof(*edits));
	edits->dict = dict;
	return edits;
}

void text_edits_free(struct text_edits *edits)
{
	if (!edits)
		return;
	vec_release(&edits->now);
	vec_release(&edits->before);
	vec_release(&edits->match);
	vec_release(&edits->origins);
	vec_release(&edits->levels);
	vec_release(&edits->frames);
	vec_release(&edits->branches);
	free(edits);
}

/* Lists of one length that differ only by new names were renamed in place. Otherwise each name
 * takes the next one like it. */
static void align(struct text_edits *edits)
{
	const uint64_t *now = edits->now.items, *before = edits->before.items;
	size_t count = edits->now.count;
	edits->match.count = 0;
	bool in_place = count == edits->before.count, edited = !in_place;
	for (size_t i = 0; i < count; i++) {
		vec_push(&edits->match, i);
		edited = edited || now[i] != before[i];
	}
	if (!edited)
		return;

	struct pairmap end_of_last = { 0 };
	for (size_t i = 0; i < edits->before.count; i++)
		pairmap_put(&end_of_last, before[i], 0, i + 1);
	for (size_t i = 0; in_place && i < count; i++)
		in_place = now[i] == before[i] || !pairmap_get(&end_of_last, now[i], 0);
	for (size_t i = 0, next = 0; !in_place && i < count; i++) {
		edits->match.items[i] = ADDED;
		if (pairmap_get(&end_of_last, now[i], 0) <= next)
			continue;
		while (before[next] != now[i])
			next++;
		edits->match.items[i] = next++;
	}
	pairmap_release(&end_of_last);
}

static module_id module_called(struct dictionary *dict, string_id name)
{
	return dictionary_add_module(dict, &(struct module){ .name = name });
}

/* A frame for a name that came without details: dso+0xOFFSET is an address, all else a function. */
static frame_id frame_called(struct dictionary *dict, string_id name)
{
	const char *text = dictionary_string(dict, name), *plus = strrchr(text, '+');
	uint64_t offset;
	if (plus && plus != text && !strncmp(plus, "+0x", 3) && parse_hex(plus + 1, &offset)) {
		module_id module =
			module_called(dict, dictionary_add_bytes(dict, text, plus - text));
		frame_id address = dictionary_add_address(dict, module, offset, 0);
		if (dictionary_frame_name(dict, address, 0) == name)
			return address;
	}
	struct location level = { .function = name };
	struct frame frame = { .flags = FRAME_NO_OFFSET,
			       .symbol = { .levels = &level, .level_count = name != 0 } };
	return dictionary_add_frame(dict, &frame);
}

static struct location level_called(const struct frame *frame, uint32_t level, string_id name)
{
	struct location location = { 0 };
	if (level < frame->symbol.level_count)
		location = frame->symbol.levels[level];
	location.function = name;
	return location;
}

/* The frame `like`, with edits->levels in place of its own. */
static frame_id with_levels(struct text_edits *edits, frame_id like)
{
	struct dictionary *dict = edits->dict;
	struct frame frame = dict->frames.items[like];
	bool renamed = edits->levels.items[0].function != dictionary_frame_name(dict, like, 0);
	if (!renamed && !frame.symbol.level_count && edits->levels.count == 1)
		return like;
	if (renamed)
		frame.symbol.linkage_name = frame.symbol.twin = 0;
	/* A later pd-symbolize must not undo the edit. */
	if (renamed || edits->levels.count != frame.symbol.level_count)
		frame.flags |= FRAME_LINES;
	frame.symbol.levels = edits->levels.items;
	frame.symbol.level_count = edits->levels.count;
	return dictionary_add_frame(dict, &frame);
}

static frame_id with_function(struct text_edits *edits, frame_id like, string_id name)
{
	if (!name || dictionary_frame_name(edits->dict, like, 0) == name)
		return like;
	const struct frame *frame = &edits->dict->frames.items[like];
	edits->levels.count = 0;
	vec_push(&edits->levels, level_called(frame, 0, name));
	for (uint32_t i = 1; i < frame->symbol.level_count; i++)
		vec_push(&edits->levels, frame->symbol.levels[i]);
	return with_levels(edits, like);
}

static frame_id with_dso(struct dictionary *dict, frame_id like, string_id dso)
{
	struct frame frame = dict->frames.items[like];
	if (!dso ||
	    !strcmp(dictionary_module_name(dict, frame.module), dictionary_string(dict, dso)))
		return like;
	frame.module = module_called(dict, dso);
	return dictionary_add_frame(dict, &frame);
}

/* Without details, only what follows sym is known to be inlined. */
static void frames_from_names(struct text_edits *edits, const struct stack_fields *fields)
{
	const name_list *names = &fields->names;
	size_t leaf = names->count - 1;
	while (leaf && names->items[leaf] != fields->sym)
		leaf--;
	if (names->items[leaf] != fields->sym)
		leaf = names->count - 1;

	for (size_t i = 0; i < leaf; i++)
		vec_push(&edits->frames, frame_called(edits->dict, names->items[i]));
	edits->levels.count = 0;
	for (size_t i = leaf; i < names->count; i++)
		vec_push(&edits->levels, (struct location){ .function = names->items[i] });
	vec_push(&edits->frames, with_levels(edits, frame_called(edits->dict, names->items[leaf])));
}

static void align_stack(struct text_edits *edits, const struct stack_fields *fields)
{
	edits->now.count = edits->before.count = edits->origins.count = 0;
	vec_each(&fields->names, name)
		vec_push(&edits->now, *name);
	for (size_t detail = 0; detail < fields->details.count; detail++) {
		frame_id frame = fields->details.items[detail];
		uint32_t count = frame_name_count(&edits->dict->frames.items[frame]);
		for (uint32_t level = 0; level < count; level++) {
			vec_push(&edits->before, dictionary_frame_name(edits->dict, frame, level));
			vec_push(&edits->origins, (struct origin){ detail, level });
		}
	}
	align(edits);
}

static void frames_from_both(struct text_edits *edits, const struct stack_fields *fields)
{
	align_stack(edits, fields);
	const size_t *match = edits->match.items;
	const struct origin *origins = edits->origins.items;
	for (size_t i = 0; i < fields->names.count;) {
		if (match[i] == ADDED) {
			vec_push(&edits->frames,
				 frame_called(edits->dict, fields->names.items[i++]));
			continue;
		}
		size_t detail = origins[match[i]].detail;
		frame_id like = fields->details.items[detail];
		edits->levels.count = 0;
		for (; i < fields->names.count && match[i] != ADDED &&
		       origins[match[i]].detail == detail;
		     i++)
			vec_push(&edits->levels,
				 level_called(&edits->dict->frames.items[like],
					      origins[match[i]].level, fields->names.items[i]));
		vec_push(&edits->frames, with_levels(edits, like));
	}
}

static frame_id choose_ip(struct text_edits *edits, const struct stack_fields *fields,
			  frame_id leaf)
{
	if (fields->ip)
		return with_function(edits, fields->ip, fields->sym);
	if (!fields->sym || dictionary_frame_name(edits->dict, leaf, 0) == fields->sym)
		return leaf;
	if (!fields->details.count)
		return frame_called(edits->dict, fields->sym);
	return with_function(edits, fields->details.items[fields->details.count - 1], fields->sym);
}

void text_edits_stack(struct text_edits *edits, const struct stack_fields *fields,
		      struct sample *sample)
{
	frame_list *frames = &edits->frames;
	frames->count = 0;
	if (fields->names.count && fields->details.count)
		frames_from_both(edits, fields);
	else if (fields->names.count)
		frames_from_names(edits, fields);
	else if (fields->details.count)
		vec_each(&fields->details, frame)
			vec_push(frames, *frame);
	else
		vec_push(frames, frame_called(edits->dict, fields->sym));

	for (size_t i = 0, j = frames->count - 1; i < j; i++, j--) {
		frame_id outer = frames->items[i];
		frames->items[i] = frames->items[j];
		frames->items[j] = outer;
	}
	frame_id ip = choose_ip(edits, fields, frames->items[0]);
	sample->ip = with_dso(edits->dict, ip, fields->dso);
	if (ip == frames->items[0])
		frames->items[0] = sample->ip;
	sample->stack = (struct stack){ .frames = frames->items, .depth = frames->count };
}

void text_edits_branches(struct text_edits *edits, const struct branch_fields *fields,
			 struct sample *sample)
{
	struct dictionary *dict = edits->dict;
	const string_id *names = fields->names.items;
	size_t count = fields->names.count / 2;
	size_t detailed = fields->from.count == fields->to.count ? fields->from.count : 0;
	edits->now.count = edits->before.count = edits->branches.count = 0;
	for (size_t i = 0; i < count; i++)
		vec_push(&edits->now, (uint64_t)names[2 * i] << 32 | names[2 * i + 1]);
	for (size_t i = 0; i < detailed; i++) {
		uint64_t from = dictionary_frame_name(dict, fields->from.items[i], 0);
		vec_push(&edits->before,
			 from << 32 | dictionary_frame_name(dict, fields->to.items[i], 0));
	}
	align(edits);

	for (size_t i = 0; i < count; i++) {
		size_t old = edits->match.items[i];
		size_t valued = !detailed && fields->values.count == count ? i : old;
		struct branch branch = { 0 };
		if (valued < fields->values.count)
			branch = fields->values.items[valued];
		if (old == ADDED) {
			branch.from = frame_called(dict, names[2 * i]);
			branch.to = frame_called(dict, names[2 * i + 1]);
		} else {
			branch.from = with_function(edits, fields->from.items[old], names[2 * i]);
			branch.to = with_function(edits, fields->to.items[old], names[2 * i + 1]);
		}
		vec_push(&edits->branches, branch);
	}
	sample->branches = edits->branches.items;
	sample->branch_count = count;
}
