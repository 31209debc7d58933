#include "cmd/pd-format/samples/stacks.h"

label_id stacks_add_label(struct stacks *stacks, const struct label *label)
{
	stacks->spelling.size = 0;
	stacks->spell(&stacks->spelling, label);
	return interner_add(&stacks->labels, buffer_text(&stacks->spelling), stacks->spelling.size);
}

/* Many frames lie in one function, whose name may be long, so each is spelled once. */
static label_id label_of_level(struct stacks *stacks, frame_id id, uint32_t level)
{
	struct dictionary *dict = stacks->dict;
	const string_id name = dictionary_frame_name(dict, id, level);
	const struct frame *frame = &dict->frames.items[id];
	const struct location place =
		frame->symbol.level_count ? frame->symbol.levels[level] : (struct location){ 0 };
	const enum label_kind real = frame->flags & FRAME_KERNEL ? LABEL_KERNEL : LABEL_USER;
	const enum label_kind inlined = real == LABEL_KERNEL ? LABEL_KERNEL_INLINED : LABEL_INLINED;
	const enum label_kind kind = level ? inlined : real;

	const uint32_t key[] = { kind, name, frame->module, place.file, place.declaration_line };
	const uint32_t function = interner_add(&stacks->functions, key, sizeof(key));
	if (function == stacks->function_labels.count) {
		const struct label label = {
			.kind = kind,
			.name = dictionary_string(dict, name),
			.dso = dictionary_module_name(dict, frame->module),
			.file = dictionary_string(dict, place.file),
			.declaration_line = place.declaration_line,
		};
		vec_push(&stacks->function_labels, stacks_add_label(stacks, &label));
	}
	return stacks->function_labels.items[function];
}

static struct frame_labels label_frame(struct stacks *stacks, frame_id id)
{
	const uint32_t count = frame_name_count(&stacks->dict->frames.items[id]);
	struct frame_labels labels = { .count = count, .first = stacks->levels.count };
	if (count == 1)
		labels.first = label_of_level(stacks, id, 0);
	for (uint32_t level = 0; count > 1 && level < count; level++)
		vec_push(&stacks->levels, label_of_level(stacks, id, level));
	return labels;
}

struct stacks *stacks_new(spell_label *spell)
{
	struct stacks *stacks = xcalloc(1, sizeof(*stacks));
	stacks->spell = spell;
	return stacks;
}

void stacks_use_dictionary(struct stacks *stacks, struct dictionary *dict)
{
	interner_release(&stacks->functions);
	vec_release(&stacks->function_labels);
	vec_release(&stacks->frames);
	vec_release(&stacks->levels);
	stack_memo_release(&stacks->memo);
	stacks->dict = dict;
}

void stacks_free(struct stacks *stacks)
{
	if (!stacks)
		return;
	stacks_use_dictionary(stacks, NULL);
	interner_release(&stacks->labels);
	interner_release(&stacks->runs);
	buffer_release(&stacks->spelling);
	vec_release(&stacks->run);
	free(stacks);
}

/* Leaves the stack's labels in `run`, and returns how many there are. */
static size_t label_stack(struct stacks *stacks, const struct stack *stack)
{
	vec_at(&stacks->frames, stacks->dict->frames.count);
	vec_reserve(&stacks->run, stack->depth);
	struct frame_labels *by_frame = stacks->frames.items;
	label_id *run = stacks->run.items;
	size_t count = 0;
	for (uint32_t i = stack->depth; i--;) {
		struct frame_labels *labels = &by_frame[stack->frames[i]];
		if (unlikely(!labels->count))
			*labels = label_frame(stacks, stack->frames[i]);
		if (labels->count == 1) {
			run[count++] = labels->first;
			continue;
		}
		vec_reserve(&stacks->run, count + labels->count + i);
		run = stacks->run.items;
		memcpy(run + count, stacks->levels.items + labels->first,
		       labels->count * sizeof(*run));
		count += labels->count;
	}
	return count;
}

stack_id stacks_add(struct stacks *stacks, const struct stack *stack)
{
	uint32_t *known = stack_memo_at(&stacks->memo, stack);
	if (*known)
		return *known - 1;
	const size_t count = label_stack(stacks, stack);
	const stack_id id =
		interner_add(&stacks->runs, stacks->run.items, count * sizeof(label_id));
	*known = (uint64_t)id + 1;
	return id;
}
