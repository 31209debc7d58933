#include "cmd/pd-format/flame/boxes.h"

#include "cmd/pd-format/svg/page.h"
#include "common/base/text.h"

#define NAME_SHADES 6

const struct frame_kind FRAME_KINDS[CAPTION_KIND_COUNT] = {
	[CAPTION_USER] = { "user", "", "user" },
	[CAPTION_INLINED] = { "user inlined", " (inlined)", "inlined" },
	[CAPTION_KERNEL] = { "kernel", " (kernel)", "kernel" },
	[CAPTION_KERNEL_INLINED] = { "kernel inlined", " (kernel, inlined)", "kernel, inlined" },
	[CAPTION_COMMAND] = { "command", "", NULL },
	[CAPTION_BROKEN] = { "broken", " (the stack's outer frames are missing)", "broken stack" },
};

void flame_spell(struct buffer *out, const struct caption *caption)
{
	text_make_printable(out, caption->name);
	buffer_add_char(out, '\n');
	buffer_add_char(out, (char)('0' + caption->kind));
}

struct interned flame_caption_name(const struct flame *flame, uint32_t caption)
{
	const char *spelling =
		caption == ROOT_CAPTION ? "all" : flame->paths->spellings.items[caption];
	return (struct interned){ spelling, strcspn(spelling, "\n") };
}

enum caption_kind flame_caption_kind(const struct flame *flame, uint32_t caption)
{
	if (caption == ROOT_CAPTION)
		return CAPTION_COMMAND;
	return strchr(flame->paths->spellings.items[caption], '\n')[1] - '0';
}

unsigned flame_caption_shade(const struct flame *flame, uint32_t caption)
{
	const struct interned name = flame_caption_name(flame, caption);
	return hash_bytes(name.bytes, name.size) % NAME_SHADES;
}

double flame_share(const struct flame *flame, struct total weight, enum side side)
{
	return share_of(weight, flame->totals[side], flame->by_samples);
}

/* The boxes under the current path, whose right ends are not known yet. */
struct sweep {
	struct flame *flame;
	double least;
	VEC(size_t) open;
};

static void open_box(struct sweep *sweep, uint32_t caption, uint64_t start)
{
	vec_push(&sweep->flame->boxes,
		 (struct box){ .caption = caption, .depth = sweep->open.count, .start = start });
	vec_push(&sweep->open, sweep->flame->boxes.count - 1);
}

static void add_to_top(struct sweep *sweep, const struct total weight[SIDE_COUNT])
{
	struct box *top = &sweep->flame->boxes.items[sweep->open.items[sweep->open.count - 1]];
	for (enum side side = 0; side < SIDE_COUNT; side++)
		total_add(&top->weight[side], weight[side]);
}

static void close_boxes(struct sweep *sweep, size_t staying)
{
	struct flame *flame = sweep->flame;
	while (sweep->open.count > staying) {
		const size_t index = sweep->open.items[--sweep->open.count];
		const struct box *box = &flame->boxes.items[index];
		add_to_top(sweep, box->weight);
		/* Whatever stands on a box comes after it, and goes with it. */
		const uint64_t weight = weigh(box->weight[SIDE_NEW], flame->by_samples);
		if (!weight || (double)weight < sweep->least)
			flame->boxes.count = index;
	}
}

void flame_build(struct flame *flame, double least_part)
{
	uint64_t total = 0, start = 0;
	vec_each(&flame->paths->list, path)
		total += weigh(path->weight[SIDE_NEW], flame->by_samples);
	struct sweep sweep = { .flame = flame, .least = least_part * (double)total };
	open_box(&sweep, ROOT_CAPTION, 0);
	vec_each(&flame->paths->list, path) {
		const size_t shared = paths_shared_start(flame->paths, path);
		close_boxes(&sweep, 1 + shared);
		for (size_t depth = shared; depth < path->depth; depth++)
			open_box(&sweep, path->captions[depth], start);
		add_to_top(&sweep, path->weight);
		start += weigh(path->weight[SIDE_NEW], flame->by_samples);
	}
	close_boxes(&sweep, 1);
	vec_release(&sweep.open);
}
