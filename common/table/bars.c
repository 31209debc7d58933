#include "common/table/bars.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/text.h"

#define LONGEST_BAR 40
#define EIGHTHS 8
#define NO_ROW SIZE_MAX

/* How a key's values follow one another. */
enum steps {
	STEPS_NONE,
	STEPS_OF_TIME,
	STEPS_OF_POWERS,
};

struct key_column {
	int column;
	enum steps steps;
};

struct bars {
	const struct table *table;
	struct screen *screen;
	int event, self, weight; /* columns; the last two differ if there are children */
	VEC(struct key_column) keys;
	uint64_t time_quantum;
	struct interner events;
	VEC(double) heaviest; /* by the number in `events` */
	size_t previous;
};

static enum steps steps_of(const struct bars *bars, const char *name)
{
	if (!strcmp(name, "time"))
		return bars->time_quantum ? STEPS_OF_TIME : STEPS_NONE;
	return *name == '@' && !strcmp(strrchr(name, ':') ?: "", ":log2") ? STEPS_OF_POWERS
									  : STEPS_NONE;
}

static double *heaviest_beside(struct bars *bars, size_t row)
{
	const char *event = table_cell(bars->table, row, bars->event) ?: "";
	return vec_at(&bars->heaviest, interner_add(&bars->events, event, strlen(event)));
}

struct bars *bars_new(const struct table *table, struct screen *screen)
{
	struct bars *bars = xmalloc(sizeof(*bars));
	*bars = (struct bars){ .table = table,
			       .screen = screen,
			       .event = table_column(table, "event"),
			       .self = table_column(table, "period"),
			       .weight = table_weight_column(table),
			       .previous = NO_ROW };
	if (!parse_seconds(remark_named(&table->meta, "time-quantum") ?: "", &bars->time_quantum))
		bars->time_quantum = 0;
	const int depth = table_has_trees(table) ? table_column(table, "depth") : NO_COLUMN;
	for (int column = 0; column < (int)table->columns.count; column++) {
		const struct column *type = &table->columns.items[column];
		if (type->kind < COLUMN_AMOUNT && column != bars->event)
			vec_push(&bars->keys,
				 (struct key_column){ column, steps_of(bars, type->name) });
	}
	for (size_t row = 0; row < table_rows(table); row++) {
		if (table_depth(table, row, depth))
			continue;
		const double weight = table_number(table, row, bars->weight, 0);
		double *heaviest = heaviest_beside(bars, row);
		*heaviest = weight > *heaviest ? weight : *heaviest;
	}
	return bars;
}

void bars_free(struct bars *bars)
{
	if (!bars)
		return;
	vec_release(&bars->keys);
	interner_release(&bars->events);
	vec_release(&bars->heaviest);
	free(bars);
}

static const char *solid(const struct screen *screen)
{
	return screen_glyph(screen, "█", "#");
}

static const char *shaded(const struct screen *screen)
{
	return screen_glyph(screen, "░", "=");
}

void bars_draw_legend(const struct table *table, struct screen *screen)
{
	if (table_weight_column(table) == table_column(table, "period"))
		return;
	AUTO_FREE char *text = xasprintf("%s self, %s in callees", solid(screen), shaded(screen));
	screen_add_paragraph(screen, STYLE_FAINT, "Bars: ", text);
}

size_t bars_least_width(const struct bars *bars)
{
	const size_t share = bars->screen->look.width / 6;
	return GRID_GAP + (share < LONGEST_BAR ? share : LONGEST_BAR);
}

static uint64_t missing_slots(const struct bars *bars, size_t row, int column)
{
	uint64_t before, after;
	if (!parse_seconds(table_cell(bars->table, bars->previous, column) ?: "", &before) ||
	    !parse_seconds(table_cell(bars->table, row, column) ?: "", &after) || after <= before)
		return 0;
	return (after - before - 1) / bars->time_quantum;
}

/* False unless the number is 0, or 2 to some power with either sign. */
static bool find_power(double number, int *power)
{
	const double fraction = frexp(number, power);
	*power -= number != 0;
	return fraction == 0 || __builtin_fabs(fraction) == 0.5;
}

static uint64_t missing_powers(const struct bars *bars, size_t row, int column)
{
	const double before = table_number(bars->table, bars->previous, column, NAN);
	const double after = table_number(bars->table, row, column, NAN);
	int low, high;
	if (!(before < after) || !find_power(before, &low) || !find_power(after, &high))
		return 0;
	if (before > 0 || after < 0)
		return abs(high - low) - 1;
	/* Endless powers lie around 0, so only those of whole numbers count. */
	return (low > 0 ? low : 0) + (high > 0 ? high : 0) + (before != 0 && after != 0);
}

static bool differs(const struct bars *bars, size_t row, int column)
{
	return strcmp(table_cell(bars->table, bars->previous, column) ?: "",
		      table_cell(bars->table, row, column) ?: "");
}

/* The first key that changes may have skipped some steps, and any after it start again. */
static void set_apart(const struct bars *bars, size_t row, bool spaced)
{
	if (bars->previous == NO_ROW || differs(bars, row, bars->event))
		return;
	uint64_t missing = 0;
	const struct key_column *changed = NULL;
	bool starts_again = false;
	vec_each(&bars->keys, key) {
		starts_again |= changed && key->steps;
		if (changed || !differs(bars, row, key->column))
			continue;
		changed = key;
		if (key->steps)
			missing = (key->steps == STEPS_OF_TIME ? missing_slots : missing_powers)(
				bars, row, key->column);
	}
	if (missing) {
		AUTO_FREE char *text = xasprintf("%" PRIu64 " %s%s without a row", missing,
						 changed->steps == STEPS_OF_TIME ? "slot" : "group",
						 missing > 1 ? "s" : "");
		screen_add_paragraph(bars->screen, STYLE_FAINT, "  -- ", text);
	} else if (starts_again && !spaced) {
		screen_end_line(bars->screen);
	}
}

/* The cell's part of `steps`, all of which are the heaviest row's. */
static size_t length_of(struct bars *bars, size_t row, int column, size_t steps)
{
	const double weight = table_number(bars->table, row, column, 0);
	const double heaviest = *heaviest_beside(bars, row);
	if (weight <= 0)
		return 0;
	return weight < heaviest ? (size_t)(weight / heaviest * (double)steps + 0.5) : steps;
}

static void draw_bar(struct bars *bars, size_t row, size_t width)
{
	static const char *const PARTS[EIGHTHS] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	struct screen *screen = bars->screen;
	const size_t grain = screen->look.unicode && bars->weight == bars->self ? EIGHTHS : 1;
	const size_t length = length_of(bars, row, bars->weight, width * grain);
	const size_t own = length_of(bars, row, bars->self, width * grain) / grain;
	for (size_t i = 0; i < length / grain; i++)
		screen_add(screen, STYLE_CYAN, i < own ? solid(screen) : shaded(screen));
	screen_add(screen, STYLE_CYAN, PARTS[length % grain]);
	/* A little must not look like nothing. */
	if (!length && table_number(bars->table, row, bars->weight, 0) > 0)
		screen_add(screen, STYLE_CYAN, screen_glyph(screen, PARTS[1], "."));
}

void bars_draw_row(struct bars *bars, const struct grid *grid, size_t row, bool spaced)
{
	set_apart(bars, row, spaced);
	bars->previous = row;
	grid_draw_cells(grid, row);
	const size_t room = room_left(bars->screen->look.width, grid_width(grid) + GRID_GAP, 0);
	if (room)
		draw_bar(bars, row, room < LONGEST_BAR ? room : LONGEST_BAR);
	screen_end_line(bars->screen);
}
