#include "common/table/histogram.h"

#include <inttypes.h>

#include "common/base/text.h"

#define MOST_BARS 40
#define LEAST_BARS 4
#define LABEL_WIDTH 6
#define HEIGHTS 7 /* a full block would touch the line above */
/* The axis leaves out this share at the top, or one interrupt would squash the rest into a bar. */
#define TAIL 0.01

struct point {
	uint64_t cycles, count;
};

struct distribution {
	VEC(struct point) points;
	double total;
	double bars[MOST_BARS]; /* shares of the total */
};

struct axis {
	uint64_t low, high, step;
	size_t bars;
	bool clipped; /* the last bar holds everything above `high` too */
};

static int compare_points(const void *left, const void *right, void *context)
{
	(void)context;
	return COMPARE(((const struct point *)left)->cycles, ((const struct point *)right)->cycles);
}

static bool parse_list(struct distribution *side, char *list)
{
	if (!list || strcmp(list, "-") == 0)
		return list;
	for (char *count; (count = strsep(&list, ","));) {
		const char *cycles = strsep(&count, ":");
		struct point point;
		if (!count || !parse_u64(cycles, &point.cycles) ||
		    !parse_u64(count, &point.count) || point.cycles > UINT32_MAX)
			return false;
		if (point.count)
			vec_push(&side->points, point);
		side->total += (double)point.count;
	}
	vec_sort(&side->points, compare_points, NULL);
	return true;
}

static void widen_axis(struct axis *axis, const struct distribution *side)
{
	double below = 0;
	vec_each(&side->points, point) {
		if (below >= (1 - TAIL) * side->total)
			return;
		axis->low = point->cycles < axis->low ? point->cycles : axis->low;
		axis->high = point->cycles > axis->high ? point->cycles : axis->high;
		below += (double)point->count;
	}
}

/* Returns the height of the tallest bar. */
static double fill_bars(struct axis *axis, struct distribution *side)
{
	double tallest = 0;
	vec_each(&side->points, point) {
		const uint64_t bar = (point->cycles - axis->low) / axis->step;
		axis->clipped |= bar >= axis->bars;
		double *height = &side->bars[bar < axis->bars ? bar : axis->bars - 1];
		*height += (double)point->count / side->total;
		tallest = *height > tallest ? *height : tallest;
	}
	return tallest;
}

static void draw_bars(struct screen *screen, enum style style, const struct axis *axis,
		      const struct distribution *side, double tallest)
{
	static const char *const blocks[HEIGHTS] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇" };
	static const char *const marks[HEIGHTS] = { "_", ",", ":", "=", "+", "*", "#" };
	for (size_t i = 0; i < axis->bars; i++) {
		const size_t height = (size_t)(side->bars[i] / tallest * (HEIGHTS - 1) + 0.5);
		if (side->bars[i] > 0)
			screen_add(screen, style,
				   screen_glyph(screen, blocks[height], marks[height]));
		else
			screen_add(screen, STYLE_FAINT, screen_glyph(screen, "·", "."));
	}
}

static void draw_sides(struct screen *screen, size_t indent, struct distribution sides[2])
{
	struct axis axis = { .low = UINT64_MAX };
	widen_axis(&axis, &sides[0]);
	widen_axis(&axis, &sides[1]);
	if (axis.low > axis.high)
		return;
	const size_t legends =
		indent + strlen("old ") + LABEL_WIDTH + LABEL_WIDTH + strlen("+ cycles");
	const size_t room = room_left(screen->look.width, legends, LEAST_BARS);
	axis.step = (axis.high - axis.low) / (room < MOST_BARS ? room : MOST_BARS) + 1;
	axis.bars = (axis.high - axis.low) / axis.step + 1;
	axis.high = axis.low + axis.bars * axis.step - 1;
	const double old_tallest = fill_bars(&axis, &sides[0]);
	const double new_tallest = fill_bars(&axis, &sides[1]);

	AUTO_FREE char *high =
		xasprintf(" %" PRIu64 "%s cycles", axis.high, axis.clipped ? "+" : "");
	for (size_t i = 0; i < 2; i++) {
		if (!sides[i].points.count)
			continue;
		AUTO_FREE char *low =
			xasprintf("%s %*" PRIu64 " ", i ? "new" : "old", LABEL_WIDTH - 1, axis.low);
		screen_skip(screen, indent);
		screen_add(screen, STYLE_FAINT, low);
		draw_bars(screen, i ? STYLE_YELLOW : STYLE_CYAN, &axis, &sides[i],
			  old_tallest > new_tallest ? old_tallest : new_tallest);
		screen_add(screen, STYLE_FAINT, high);
		screen_end_line(screen);
	}
}

bool histogram_draw(struct screen *screen, size_t indent, const char *lists)
{
	AUTO_FREE char *copy = xstrdup(lists);
	char *rest = copy;
	struct distribution sides[2] = { 0 };
	const bool parsed = parse_list(&sides[0], strsep(&rest, " ")) &&
			    parse_list(&sides[1], strsep(&rest, " "));
	if (parsed)
		draw_sides(screen, indent, sides);
	vec_release(&sides[0].points);
	vec_release(&sides[1].points);
	return parsed;
}
