#include "cmd/pd-format/flame/viewer_data.h"

#include "cmd/pd-format/svg/lettering.h"

/* libxml2, and so many a viewer of images, refuses a text of over 10 MB. */
#define ELEMENT_SIZE ((size_t)1 << 20)
/* From here to '~' are 64 characters that XML leaves alone. */
#define FIRST_DIGIT '?'
#define DIGIT_BITS 5

/* Text that is spread over elements of one class, and broken only between its items. */
struct element_text {
	struct output *out;
	const char *class;
	struct buffer text;
};

static bool write_element(struct element_text *list, struct error *err)
{
	buffer_printf(output_buffer(list->out), "<metadata class=\"%s\">%s</metadata>\n",
		      list->class, buffer_text(&list->text));
	list->text.size = 0;
	return output_drain(list->out, err);
}

/* A line for each caption: its kind, its shade and its forms. The root's is the last. */
static bool write_labels(const struct flame *flame, struct element_text *list, struct error *err)
{
	list->class = "labels";
	for (size_t i = 0; i <= flame->paths->spellings.count; i++) {
		if (list->text.size > ELEMENT_SIZE && !write_element(list, err))
			return false;
		const uint32_t caption = i < flame->paths->spellings.count ? i : ROOT_CAPTION;
		buffer_add_decimal(&list->text, flame_caption_kind(flame, caption));
		buffer_add_decimal(&list->text, flame_caption_shade(flame, caption));
		add_captions_line(&list->text, flame_caption_name(flame, caption));
	}
	return write_element(list, err);
}

static void add_number(struct buffer *out, uint64_t value)
{
	const unsigned more = 1 << DIGIT_BITS;
	for (; value >= more; value >>= DIGIT_BITS)
		buffer_add_char(out, (char)(FIRST_DIGIT + more + value % more));
	buffer_add_char(out, (char)(FIRST_DIGIT + value));
}

/* For each: how many frames it shares with the one before, how many follow, their captions, and its
 * samples and period on each side. */
static bool write_stacks(const struct flame *flame, struct element_text *list, size_t *frame_count,
			 struct error *err)
{
	const enum side sides = flame->compared || flame->shows_waits ? SIDE_COUNT : SIDE_OLD;
	list->class = "stacks";
	vec_each(&flame->paths->list, path) {
		if (list->text.size > ELEMENT_SIZE && !write_element(list, err))
			return false;
		const size_t shared = paths_shared_start(flame->paths, path);
		add_number(&list->text, shared);
		add_number(&list->text, path->depth - shared);
		for (size_t depth = shared; depth < path->depth; depth++)
			add_number(&list->text, path->captions[depth]);
		*frame_count += path->depth - shared;
		for (enum side side = 0; side < sides; side++) {
			add_number(&list->text, path->weight[side].samples);
			add_number(&list->text, path->weight[side].period);
		}
	}
	return write_element(list, err);
}

bool viewer_data_write(const struct flame *flame, struct output *out, size_t *frame_count,
		       struct error *err)
{
	struct buffer *text = output_buffer(out);
	buffer_add_text(text, "<metadata id=\"kinds\">");
	for (enum caption_kind kind = 0; kind < CAPTION_KIND_COUNT; kind++)
		buffer_printf(text, "%s|%s\n", FRAME_KINDS[kind].class, FRAME_KINDS[kind].remark);
	buffer_add_text(text, "</metadata>\n");

	struct element_text list = { .out = out };
	*frame_count = 0;
	const bool written =
		write_labels(flame, &list, err) && write_stacks(flame, &list, frame_count, err);
	buffer_release(&list.text);
	return written;
}
