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
	VEC(struct location) levels, renamed_levels;
	struct location lone_level;
	VEC(frame_id) frames;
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
	vec_release(&edits->renamed_levels);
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

/* Frames are passed by value from here on, and point to levels that last only until the function
 * that made them is called again. */

/* A frame for a name that came without details: dso+0xOFFSET is an address, all else a function. */
static struct frame frame_called(struct text_edits *edits, string_id name)
{
	struct dictionary *dict = edits->dict;
	const char *text = dictionary_string(dict, name), *plus = strrchr(text, '+');
	struct frame address = { 0 };
	if (plus && plus != text && !strncmp(plus, "+0x", 3) &&
	    parse_hex(plus + 1, &address.offset)) {
		address.module =
			module_called(dict, dictionary_add_passing(dict, text, plus - text));
		if (dictionary_name_of(dict, &address, 0) == name)
			return address;
	}
	edits->lone_level = (struct location){ .function = name };
	return (struct frame){ .flags = FRAME_NO_OFFSET,
			       .symbol = { .levels = &edits->lone_level,
					   .level_count = name != 0 } };
}

static struct location level_called(const struct frame *frame, uint32_t level, string_id name)
{
	struct location location = frame_location(frame, level);
	if (location.function != name)
		location.linkage_name = 0;
	location.function = name;
	return location;
}

static struct frame with_levels(struct dictionary *dict, struct frame frame,
				const struct location *levels, size_t count)
{
	bool renamed = levels[0].function != dictionary_name_of(dict, &frame, 0);
	if (!renamed && !frame.symbol.level_count && count == 1)
		return frame;
	if (renamed)
		frame.symbol.twin = 0;
	/* A later pd-symbolize must not undo the edit. */
	if (renamed || count != frame.symbol.level_count)
		frame.flags |= FRAME_LINES;
	frame.symbol.levels = levels;
	frame.symbol.level_count = count;
	return frame;
}

static struct frame with_function(struct text_edits *edits, struct frame frame, string_id name)
{
	if (!name || dictionary_name_of(edits->dict, &frame, 0) == name)
		return frame;
	edits->renamed_levels.count = 0;
	vec_push(&edits->renamed_levels, level_called(&frame, 0, name));
	for (uint32_t i = 1; i < frame.symbol.level_count; i++)
		vec_push(&edits->renamed_levels, frame.symbol.levels[i]);
	return with_levels(edits->dict, frame, edits->renamed_levels.items,
			   edits->renamed_levels.count);
}

static struct frame with_dso(struct dictionary *dict, struct frame frame, string_id dso)
{
	if (dso && strcmp(dictionary_module_name(dict, frame.module), dictionary_string(dict, dso)))
		frame.module = module_called(dict, dso);
	return frame;
}

static frame_id keep(struct text_edits *edits, struct frame frame)
{
	return dictionary_add_frame(edits->dict, &frame);
}

/* These two put the callers in edits->frames, root first, and return the leaf. */

/* Without details, only what follows sym is known to be inlined. */
static struct frame frames_from_names(struct text_edits *edits, const struct stack_fields *fields)
{
	const name_list *names = &fields->names;
	size_t leaf = names->count - 1;
	while (leaf && names->items[leaf] != fields->sym)
		leaf--;
	if (names->items[leaf] != fields->sym)
		leaf = names->count - 1;

	for (size_t i = 0; i < leaf; i++)
		vec_push(&edits->frames, keep(edits, frame_called(edits, names->items[i])));
	edits->levels.count = 0;
	for (size_t i = leaf; i < names->count; i++)
		vec_push(&edits->levels, (struct location){ .function = names->items[i] });
	return with_levels(edits->dict, frame_called(edits, names->items[leaf]),
			   edits->levels.items, edits->levels.count);
}

static void align_stack(struct text_edits *edits, const struct stack_fields *fields)
{
	edits->now.count = edits->before.count = edits->origins.count = 0;
	for (size_t detail = 0; detail < fields->details.count; detail++) {
		const struct frame *frame = &fields->details.items[detail];
		for (uint32_t level = 0; level < frame_name_count(frame); level++) {
			vec_push(&edits->before, dictionary_name_of(edits->dict, frame, level));
			vec_push(&edits->origins, (struct origin){ detail, level });
		}
	}
	vec_each(&fields->names, name)
		vec_push(&edits->now, *name);
	/* A stack of no value leaves it to the details. */
	for (size_t i = 0; !fields->names.count && i < edits->before.count; i++)
		vec_push(&edits->now, edits->before.items[i]);
	align(edits);
}

/* The frame that starts at name `*next`, which moves past it. */
static struct frame next_frame(struct text_edits *edits, const struct stack_fields *fields,
			       size_t *next)
{
	const size_t *match = edits->match.items;
	const struct origin *origins = edits->origins.items;
	size_t i = *next;
	if (match[i] == ADDED)
		return frame_called(edits, edits->now.items[(*next)++]);
	size_t detail = origins[match[i]].detail;
	const struct frame *like = &fields->details.items[detail];
	edits->levels.count = 0;
	for (; i < edits->now.count && match[i] != ADDED && origins[match[i]].detail == detail; i++)
		vec_push(&edits->levels,
			 level_called(like, origins[match[i]].level, edits->now.items[i]));
	*next = i;
	return with_levels(edits->dict, *like, edits->levels.items, edits->levels.count);
}

static struct frame frames_from_details(struct text_edits *edits, const struct stack_fields *fields)
{
	align_stack(edits, fields);
	for (size_t next = 0;;) {
		struct frame frame = next_frame(edits, fields, &next);
		if (next == edits->now.count)
			return frame;
		vec_push(&edits->frames, keep(edits, frame));
	}
}

/* The sample's own frame, where the stack does not end in it. */
static struct frame separate_ip(struct text_edits *edits, const struct stack_fields *fields)
{
	const frame_list *known = fields->ip.count ? &fields->ip : &fields->details;
	if (!known->count)
		return frame_called(edits, fields->sym);
	return with_function(edits, known->items[known->count - 1], fields->sym);
}

void text_edits_stack(struct text_edits *edits, const struct stack_fields *fields,
		      struct sample *sample)
{
	struct dictionary *dict = edits->dict;
	edits->frames.count = 0;
	struct frame leaf = fields->details.count ? frames_from_details(edits, fields)
			    : fields->names.count ? frames_from_names(edits, fields)
						  : frame_called(edits, fields->sym);
	if (fields->ip.count ||
	    (fields->sym && dictionary_name_of(dict, &leaf, 0) != fields->sym)) {
		vec_push(&edits->frames, keep(edits, leaf));
		sample->ip = keep(edits, with_dso(dict, separate_ip(edits, fields), fields->dso));
	} else {
		sample->ip = keep(edits, with_dso(dict, leaf, fields->dso));
		vec_push(&edits->frames, sample->ip);
	}

	frame_id *frames = edits->frames.items;
	array_reverse(frames, edits->frames.count);
	sample->stack = (struct stack){ .frames = frames, .depth = edits->frames.count };
}

static frame_id branch_end(struct text_edits *edits, const frame_list *details, size_t match,
			   string_id name)
{
	return keep(edits, match == ADDED ? frame_called(edits, name)
					  : with_function(edits, details->items[match], name));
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
		uint64_t from = dictionary_name_of(dict, &fields->from.items[i], 0);
		vec_push(&edits->before,
			 from << 32 | dictionary_name_of(dict, &fields->to.items[i], 0));
	}
	align(edits);

	for (size_t i = 0; i < count; i++) {
		size_t match = edits->match.items[i];
		size_t valued = !detailed && fields->values.count == count ? i : match;
		struct branch_values values = { 0 };
		if (valued < fields->values.count)
			values = fields->values.items[valued];
		struct jump jump = { .flags = values.flags, .type = values.type };
		jump.from = branch_end(edits, &fields->from, match, names[2 * i]);
		jump.to = branch_end(edits, &fields->to, match, names[2 * i + 1]);
		vec_push(&edits->branches,
			 (struct branch){ dictionary_add_jump(dict, &jump), values.cycles });
	}
	sample->branches = edits->branches.items;
	sample->branch_count = count;
}
