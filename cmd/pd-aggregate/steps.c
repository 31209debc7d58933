#include "cmd/pd-aggregate/steps.h"

#include "common/profile/query.h"

struct steps *steps_new(struct dictionary *dict, struct rows *rows, struct query *query,
			const struct options *options)
{
	struct steps *steps = xmalloc(sizeof(*steps));
	*steps = (struct steps){ .dict = dict, .rows = rows, .query = query, .options = options };
	return steps;
}

void steps_free(struct steps *steps)
{
	if (!steps)
		return;
	vec_release(&steps->all);
	vec_release(&steps->labels);
	interner_release(&steps->index);
	pairmap_release(&steps->label_index);
	vec_release(&steps->runs);
	vec_release(&steps->of_jumps);
	vec_release(&steps->pool);
	buffer_release(&steps->text);
	free(steps);
}

void add_label(struct buffer *text, struct dictionary *dict, const struct options *options,
	       frame_id id, uint32_t level)
{
	buffer_add_text(text, dictionary_string(dict, dictionary_frame_name(dict, id, level)));
	const struct frame *frame = &dict->frames.items[id];
	if (options->graph.label == LABEL_FUNCTION || !frame->symbol.level_count)
		return;
	const struct location *location = &frame->symbol.levels[level];
	bool has_line = location->file && location->line;
	/* An offset counts from the real function, so an inlined one gets none. */
	if ((options->graph.label == LABEL_ADDRESS || !has_line) && !level &&
	    !(frame->flags & FRAME_NO_OFFSET)) {
		buffer_add_text(text, "+0x");
		buffer_add_hex(text, frame->offset - frame->symbol.start);
	}
	if (has_line)
		buffer_add_char(text, ' ');
	key_list_add_srcline(&options->keys, dict, location, text);
}

static label_id label_of(struct steps *steps, frame_id frame, uint32_t level)
{
	struct dictionary *dict = steps->dict;
	struct buffer *text = &steps->text;
	text->size = 0;
	if (steps->options->graph.style != GRAPH_NONE) {
		add_label(text, dict, steps->options, frame, level);
		buffer_add_text(text, level ? " (inlined)" : "");
	}
	string_id name = dictionary_add_bytes(dict, text->bytes, text->size);
	string_id twin = level ? 0 : dict->frames.items[frame].symbol.twin;
	if (!pairmap_get(&steps->label_index, name, twin)) {
		vec_push(&steps->labels, (struct label){ dictionary_string(dict, name),
							 dictionary_string(dict, twin) });
		pairmap_put(&steps->label_index, name, twin, steps->labels.count);
	}
	return pairmap_get(&steps->label_index, name, twin) - 1;
}

int steps_compare_labels(const struct steps *steps, label_id a, label_id b)
{
	const struct label *left = &steps->labels.items[a], *right = &steps->labels.items[b];
	int order = strcmp(left->text, right->text);
	return order ? order : strcmp(left->twin, right->twin);
}

struct step_run steps_define(struct steps *steps, frame_id frame, enum step_role role)
{
	bool counts = steps->options->children && (role == ROLE_STACK || role == ROLE_OPEN_CALL) &&
		      query_frame(steps->query, steps->dict, frame);
	uint32_t levels = frame_name_count(&steps->dict->frames.items[frame]);
	struct step_run run = { steps->pool.count, role == ROLE_STACK ? levels : 1 };
	for (uint32_t level = levels; level-- > levels - run.count;) {
		struct step step = {
			.label = label_of(steps, frame, level),
			.place = counts ? rows_place(steps->rows, frame, level) : NO_PLACE,
			.is_source = role == ROLE_SOURCE || role == ROLE_OPEN_CALL,
		};
		step_id id = interner_add(&steps->index, &step, sizeof(step));
		if (id == steps->all.count)
			vec_push(&steps->all, step);
		if (run.count == 1)
			run.first = id;
		else
			vec_push(&steps->pool, id);
	}
	return run;
}

struct jump_steps steps_define_jump(struct steps *steps, const struct traced_branch *branch)
{
	const struct jump jump = steps->dict->jumps.items[branch->jump];
	step_id target = steps_define(steps, jump.to, ROLE_TARGET).first;
	step_id source =
		steps_define(steps, jump.from, branch->is_open_call ? ROLE_OPEN_CALL : ROLE_SOURCE)
			.first;
	return (struct jump_steps){ target, source, true };
}
