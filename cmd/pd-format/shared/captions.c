#include "cmd/pd-format/shared/captions.h"

caption_id captions_add(struct captions *captions, const struct caption *caption)
{
	struct buffer *spelling = &captions->spelling;
	spelling->size = 0;
	captions->spell(spelling, caption);
	return interner_add(&captions->spellings, buffer_text(spelling), spelling->size);
}

/* Many frames lie in one function, whose name may be long, so each is spelled once. */
static caption_id caption_of_level(struct captions *captions, frame_id id, uint32_t level)
{
	struct dictionary *dict = captions->dict;
	const struct frame *frame = &dict->frames.items[id];
	const string_id name = captions->joins_unnamed
				       ? dictionary_function_name(dict, frame, level)
				       : dictionary_name_of(dict, frame, level);
	const struct location place = frame_location(frame, level);
	const enum caption_kind kind = frame->flags & FRAME_KERNEL
					       ? (level ? CAPTION_KERNEL_INLINED : CAPTION_KERNEL)
					       : (level ? CAPTION_INLINED : CAPTION_USER);

	const uint32_t key[] = { kind, name, frame->module, place.file, place.declaration_line };
	const uint32_t function = interner_add(&captions->functions, key, sizeof(key));
	if (function == captions->of_function.count) {
		const struct caption caption = {
			.kind = kind,
			.name = dictionary_string(dict, name),
			.dso = dictionary_module_name(dict, frame->module),
			.file = dictionary_string(dict, place.file),
			.declaration_line = place.declaration_line,
		};
		vec_push(&captions->of_function, captions_add(captions, &caption));
	}
	return captions->of_function.items[function];
}

static void expand_frame(void *context, frame_id frame, item_list *items)
{
	struct captions *captions = context;
	for (uint32_t level = frame_name_count(&captions->dict->frames.items[frame]); level--;)
		vec_push(items, caption_of_level(captions, frame, level));
}

void captions_init(struct captions *captions, struct dictionary *dict, spell_caption *spell)
{
	*captions = (struct captions){
		.stacks = { .expand = expand_frame, .context = captions, .root_first = true },
		.spell = spell,
		.dict = dict
	};
}

void captions_release(struct captions *captions)
{
	interner_release(&captions->spellings);
	stacks_release(&captions->stacks);
	interner_release(&captions->functions);
	vec_release(&captions->of_function);
	buffer_release(&captions->spelling);
}
