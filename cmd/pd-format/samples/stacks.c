#include "cmd/pd-format/samples/stacks.h"

label_id stacks_add_label(struct stacks *stacks, const struct label *label)
{
	stacks->spelling.size = 0;
	stacks->spell(&stacks->spelling, label);
	return interner_add(&stacks->labels, buffer_text(&stacks->spelling), stacks->spelling.size);
}

static void render_labels(void *context, struct buffer *out, frame_id id)
{
	struct stacks *stacks = context;
	struct dictionary *dict = stacks->dict;
	const struct frame frame = dict->frames.items[id];

	for (uint32_t level = 0; level < frame_name_count(&frame); level++) {
		const struct location place = frame.symbol.level_count ? frame.symbol.levels[level]
								       : (struct location){ 0 };
		const enum label_kind real = frame.flags & FRAME_KERNEL ? LABEL_KERNEL : LABEL_USER;
		const enum label_kind inlined =
			frame.flags & FRAME_KERNEL ? LABEL_KERNEL_INLINED : LABEL_INLINED;
		const string_id name = dictionary_frame_name(dict, id, level);
		const struct label label = {
			.kind = level ? inlined : real,
			.name = dictionary_string(dict, name),
			.dso = dictionary_module_name(dict, frame.module),
			.file = dictionary_string(dict, place.file),
			.declaration_line = place.declaration_line,
		};
		const label_id number = stacks_add_label(stacks, &label);
		buffer_add(out, &number, sizeof(number));
	}
}

struct stacks *stacks_new(spell_label *spell)
{
	struct stacks *stacks = xcalloc(1, sizeof(*stacks));
	stacks->spell = spell;
	stacks->frames = (struct frame_cache){ .render = render_labels, .context = stacks };
	return stacks;
}

void stacks_use_dictionary(struct stacks *stacks, struct dictionary *dict)
{
	frame_cache_release(&stacks->frames);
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

stack_id stacks_add(struct stacks *stacks, const struct stack *stack)
{
	uint64_t *known = stack_memo_at(&stacks->memo, stack);
	if (*known)
		return *known - 1;

	size_t count = 0;
	for (uint32_t i = stack->depth; i--;) {
		const struct interned found = frame_cache_get(&stacks->frames, stack->frames[i]);
		const label_id *labels = found.bytes;
		const size_t levels = found.size / sizeof(label_id);
		vec_reserve(&stacks->run, count + levels);
		stacks->run.items[count++] = labels[0];
		for (size_t level = 1; level < levels; level++)
			stacks->run.items[count++] = labels[level];
	}
	const stack_id id =
		interner_add(&stacks->runs, stacks->run.items, count * sizeof(label_id));
	*known = (uint64_t)id + 1;
	return id;
}
