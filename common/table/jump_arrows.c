#include "common/table/jump_arrows.h"

/* No eye follows a longer one, and the limit keeps the work linear. */
#define LONGEST_ARROW 150

enum side {
	UP = 1,
	DOWN = 2,
	RIGHT = 4,
	CROSSED = 8
};
enum mark {
	NO_MARK,
	SOURCE,
	TARGET,
	GOES_UP,
	GOES_DOWN
};

/* The arrows to one target. */
struct bundle {
	const struct arrow *arrows;
	size_t count;
	size_t top, bottom; /* lines */
};

void jump_arrows_release(struct jump_arrows *gutter)
{
	vec_release(&gutter->lines);
	vec_release(&gutter->arrows);
}

void jump_arrows_mark(struct jump_arrows *gutter, size_t line, bool goes_up)
{
	vec_at(&gutter->lines, line)->mark = goes_up ? GOES_UP : GOES_DOWN;
}

void jump_arrows_add(struct jump_arrows *gutter, size_t from, size_t to)
{
	jump_arrows_mark(gutter, from, to <= from);
	if (from != to && (from < to ? to - from : from - to) <= LONGEST_ARROW)
		vec_push(&gutter->arrows, (struct arrow){ from, to });
}

static int by_target(const void *left, const void *right, void *context)
{
	(void)context;
	const struct arrow *a = left, *b = right;
	return COMPARE(a->to, b->to) ?: COMPARE(a->from, b->from);
}

static int shortest_first(const void *left, const void *right, void *context)
{
	(void)context;
	const struct bundle *a = left, *b = right;
	return COMPARE(a->bottom - a->top, b->bottom - b->top) ?: COMPARE(a->arrows, b->arrows);
}

static bool is_free(const struct jump_arrows *gutter, const struct bundle *bundle, size_t lane)
{
	for (size_t line = bundle->top; line <= bundle->bottom; line++)
		if (gutter->lines.items[line].lanes[lane] & (UP | DOWN))
			return false;
	return true;
}

/* Leads from the lane to the code. */
static void add_end(struct gutter_line *line, size_t lane, enum mark mark)
{
	line->lanes[lane] |= RIGHT;
	while (lane--)
		line->lanes[lane] |= CROSSED;
	line->mark = line->mark == TARGET ? TARGET : mark;
}

static void add_bundle(struct jump_arrows *gutter, const struct bundle *bundle, size_t lane)
{
	struct gutter_line *lines = gutter->lines.items;
	for (size_t line = bundle->top; line < bundle->bottom; line++) {
		lines[line].lanes[lane] |= DOWN;
		lines[line + 1].lanes[lane] |= UP;
	}
	for (size_t i = 0; i < bundle->count; i++)
		add_end(&lines[bundle->arrows[i].from], lane, SOURCE);
	add_end(&lines[bundle->arrows->to], lane, TARGET);
	if (lane >= gutter->lane_count)
		gutter->lane_count = lane + 1;
}

void jump_arrows_place(struct jump_arrows *gutter, size_t line_count, size_t most_lanes)
{
	vec_at(&gutter->lines, line_count);
	vec_sort(&gutter->arrows, by_target, NULL);
	VEC(struct bundle) bundles = { 0 };
	vec_each(&gutter->arrows, arrow) {
		if (!bundles.count || arrow[-1].to != arrow->to)
			vec_push(&bundles, (struct bundle){ arrow, 0, arrow->to, arrow->to });
		struct bundle *bundle = &bundles.items[bundles.count - 1];
		bundle->count++;
		bundle->top = arrow->from < bundle->top ? arrow->from : bundle->top;
		bundle->bottom = arrow->from > bundle->bottom ? arrow->from : bundle->bottom;
	}
	vec_sort(&bundles, shortest_first, NULL);
	most_lanes = most_lanes < MOST_LANES ? most_lanes : MOST_LANES;
	vec_each(&bundles, bundle) {
		size_t lane = 0;
		while (lane < most_lanes && !is_free(gutter, bundle, lane))
			lane++;
		if (lane < most_lanes)
			add_bundle(gutter, bundle, lane);
	}
	vec_release(&bundles);
}

size_t jump_arrows_width(const struct jump_arrows *gutter)
{
	return gutter->lane_count + 2; /* a mark and a space */
}

struct glyph {
	const char *unicode, *ascii;
};

static void draw_glyph(struct screen *screen, struct glyph glyph)
{
	if (glyph.ascii)
		screen_add(screen, STYLE_FAINT, screen_glyph(screen, glyph.unicode, glyph.ascii));
	else
		screen_skip(screen, 1);
}

/* Where an arrow only crosses a lane, the lane is drawn unbroken over it. */
static const struct glyph CELLS[(UP | DOWN | RIGHT | CROSSED) + 1] = {
	[UP | DOWN] = { "│", "|" },
	[DOWN | RIGHT] = { "┌", "," },
	[UP | RIGHT] = { "└", "`" },
	[UP | DOWN | RIGHT] = { "├", "+" },
	[CROSSED] = { "─", "-" },
	[CROSSED | UP | DOWN] = { "│", "|" },
	[CROSSED | DOWN | RIGHT] = { "┬", "+" },
	[CROSSED | UP | RIGHT] = { "┴", "+" },
	[CROSSED | UP | DOWN | RIGHT] = { "┼", "+" },
};

void jump_arrows_draw(const struct jump_arrows *gutter, struct screen *screen, size_t line)
{
	static const struct glyph MARKS[] = {
		[SOURCE] = { "─", "-" },
		[TARGET] = { "→", ">" },
		[GOES_UP] = { "↑", "^" },
		[GOES_DOWN] = { "↓", "v" },
	};
	for (size_t lane = gutter->lane_count; lane--;)
		draw_glyph(screen, CELLS[gutter->lines.items[line].lanes[lane]]);
	draw_glyph(screen, MARKS[gutter->lines.items[line].mark]);
	screen_skip(screen, 1);
}

void jump_arrows_draw_above(const struct jump_arrows *gutter, struct screen *screen, size_t line)
{
	for (size_t lane = gutter->lane_count; lane--;)
		draw_glyph(screen,
			   CELLS[gutter->lines.items[line].lanes[lane] & UP ? UP | DOWN : 0]);
	screen_skip(screen, 2);
}
