#include "cmd/pd-format/flame/boxes.h"

#include "cmd/pd-format/svg/page.h"
#include "common/base/text.h"

#define MOST_BOXES 200000
/* However many boxes there are, those with this fraction of the weight stay. */
#define ALWAYS_KEPT 1000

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

double flame_share(const struct flame *flame, struct total weight, enum side side)
{
	return share_of(weight, flame->totals[side], flame->by_samples);
}

/* The boxes under the current path, whose right ends are not known yet. */
struct sweep {
	struct flame *flame;
	uint64_t least;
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
		if (weigh(box->weight[SIDE_NEW], flame->by_samples) < sweep->least)
			flame->boxes.count = index;
	}
}

static size_t shared_start(const struct path *a, const struct path *b)
{
	size_t depth = 0;
	while (depth < a->depth && depth < b->depth && a->captions[depth] == b->captions[depth])
		depth++;
	return depth;
}

/* False if more than `most` boxes weigh `least` or more. */
static bool build_with(struct flame *flame, uint64_t least, size_t most)
{
	struct sweep sweep = { .flame = flame, .least = least };
	flame->boxes.count = 0;
	open_box(&sweep, ROOT_CAPTION, 0);

	uint64_t start = 0;
	bool fits = true;
	for (size_t i = 0; fits && i < flame->paths->list.count; i++) {
		const struct path *path = &flame->paths->list.items[i];
		const size_t shared = i ? shared_start(path - 1, path) : 0;
		close_boxes(&sweep, 1 + shared);
		fits = flame->boxes.count <= most;
		for (size_t depth = shared; depth < path->depth; depth++)
			open_box(&sweep, path->captions[depth], start);
		add_to_top(&sweep, path->weight);
		start += weigh(path->weight[SIDE_NEW], flame->by_samples);
	}
	close_boxes(&sweep, 1);
	vec_release(&sweep.open);
	return fits;
}

uint64_t flame_build(struct flame *flame)
{
	if (build_with(flame, 1, MOST_BOXES))
		return 0;

	uint64_t lightest = UINT64_MAX, total = 0;
	vec_each(&flame->paths->list, path) {
		const uint64_t weight = weigh(path->weight[SIDE_NEW], flame->by_samples);
		lightest = weight && weight < lightest ? weight : lightest;
		total += weight;
	}
	uint64_t least = lightest;
	while (least < total / ALWAYS_KEPT / 2) {
		least *= 2;
		if (build_with(flame, least, MOST_BOXES))
			return least;
	}
	build_with(flame, least, SIZE_MAX);
	return least == lightest ? 0 : least;
}
