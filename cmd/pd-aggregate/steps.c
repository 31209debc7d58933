#include "cmd/pd-aggregate/steps.h"

enum role {
	ON_STACK,
	BRANCH_TARGET,
	BRANCH_SOURCE,
	OPEN_CALL, /* the source of a call that has not returned, in place of its caller */
};

void steps_release(struct steps *steps)
{
	vec_release(&steps->all);
	interner_release(&steps->captions);
	interner_release(&steps->index);
	vec_release(&steps->of_jumps);
	buffer_release(&steps->text);
}

void add_caption(struct buffer *text, struct dictionary *dict, const struct plan *plan, frame_id id,
		 uint32_t level)
{
	const struct frame *frame = &dict->frames.items[id];
	const bool joins_unnamed = !frame->symbol.level_count &&
				   plan->graph.caption == CAPTION_FUNCTION &&
				   key_list_has(&plan->keys, "func");
	buffer_add_text(
		text,
		dictionary_string(dict, joins_unnamed ? dictionary_function_name(dict, frame, level)
						      : dictionary_name_of(dict, frame, level)));
	if (plan->graph.caption == CAPTION_FUNCTION || !frame->symbol.level_count)
		return;
	const struct location location = frame_location(frame, level);
	bool has_line = location.file && location.line;
	/* An offset counts from the symbol, so an inlined function gets none. */
	if ((plan->graph.caption == CAPTION_ADDRESS || !has_line) && !level &&
	    !(frame->flags & FRAME_NO_OFFSET)) {
		buffer_add_text(text, "+0x");
		buffer_add_hex(text, frame->offset - frame->symbol.start);
	}
	if (has_line)
		buffer_add_char(text, ' ');
	key_style_add_srcline(&plan->keys.style, dict, location, text);
}

static caption_id caption_of(struct steps *steps, frame_id frame, uint32_t level)
{
	struct dictionary *dict = steps->profile->dict;
	struct buffer *text = &steps->text;
	text->size = 0;
	if (steps->plan->graph.style != GRAPH_NONE) {
		add_caption(text, dict, steps->plan, frame, level);
		buffer_add_text(text, level ? " (inlined)" : "");
	}
	const struct caption caption = { dictionary_add_passing(dict, text->bytes, text->size),
					 level ? 0 : dict->frames.items[frame].symbol.twin };
	return interner_add(&steps->captions, &caption, sizeof(caption));
}

const char *steps_caption(const struct steps *steps, caption_id id)
{
	const struct caption *caption = steps->captions.keys.items[id].bytes;
	return dictionary_string(steps->profile->dict, caption->text);
}

int steps_compare_captions(const struct steps *steps, caption_id a, caption_id b)
{
	const struct dictionary *dict = steps->profile->dict;
	const struct caption *left = steps->captions.keys.items[a].bytes;
	const struct caption *right = steps->captions.keys.items[b].bytes;
	return strcmp(steps_caption(steps, a), steps_caption(steps, b))
		       ?: strcmp(dictionary_string(dict, left->twin),
				 dictionary_string(dict, right->twin));
}

static step_id step_of(struct steps *steps, frame_id frame, uint32_t level, enum role role)
{
	const bool counts = steps->plan->children && (role == ON_STACK || role == OPEN_CALL) &&
			    profile_shows(steps->profile, frame);
	const struct step step = {
		.caption = caption_of(steps, frame, level),
		.place = counts ? rows_place(steps->rows, frame, level) : NO_PLACE,
		.is_source = role == BRANCH_SOURCE || role == OPEN_CALL,
	};
	const step_id id = interner_add(&steps->index, &step, sizeof(step));
	if (id == steps->all.count)
		vec_push(&steps->all, step);
	return id;
}

static uint32_t innermost_level(const struct steps *steps, frame_id frame)
{
	return frame_name_count(&steps->profile->dict->frames.items[frame]) - 1;
}

void steps_of_frame(void *steps, frame_id frame, item_list *path)
{
	for (uint32_t level = innermost_level(steps, frame) + 1; level--;)
		vec_push(path, step_of(steps, frame, level, ON_STACK));
}

static struct jump_steps steps_of_jump(struct steps *steps, const struct traced_branch *branch)
{
	const struct jump jump = steps->profile->dict->jumps.items[branch->jump];
	const step_id target =
		step_of(steps, jump.to, innermost_level(steps, jump.to), BRANCH_TARGET);
	const step_id source = step_of(steps, jump.from, innermost_level(steps, jump.from),
				       branch->is_open_call ? OPEN_CALL : BRANCH_SOURCE);
	return (struct jump_steps){ target, source, true };
}

void steps_of_branches(struct steps *steps, const struct trace *trace, item_list *path)
{
	vec_at(&steps->of_jumps, 2 * steps->profile->dict->jumps.count);
	vec_reserve(path, path->count + 2 * (size_t)trace->branch_count);
	struct jump_steps *of_jumps = steps->of_jumps.items;
	step_id *next = path->items + path->count;
	const struct traced_branch *branch = trace->branches, *end = branch + trace->branch_count;
	for (; branch < end; branch++) {
		struct jump_steps *ends =
			&of_jumps[2 * (size_t)branch->jump + branch->is_open_call];
		if (unlikely(!ends->known))
			*ends = steps_of_jump(steps, branch);
		*next++ = ends->target;
		*next++ = ends->source;
	}
	path->count = next - path->items;
}
