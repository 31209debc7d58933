/* Some of a table's columns, aligned and fitted to the screen. */
#ifndef PD_GRID_H
#define PD_GRID_H
#include "common/table/columns.h"
#include "common/table/screen.h"

#define GRID_GAP 2

struct grid_field {
	int column;
	const struct column *type;
	const char *title; /* NULL for the column's own */
	const char *subtitle; /* for a second line of titles, or NULL */
	bool minor; /* text that is shortened sooner than the rest */
	bool hides_zero; /* in a sparse grid */
	/* On a narrow screen, fields are left out in falling order of this; 0 is never. */
	unsigned spare;
	size_t width;
};

/* Set `table` and `screen`, and zero the rest. */
struct grid {
	const struct table *table;
	struct screen *screen;
	VEC(struct grid_field) fields;
	bool sparse; /* a cell without a value is left blank */
	size_t indent, kept_free; /* columns before and after the fields */
	struct buffer left_out; /* the titles of the fields that did not fit */
	struct buffer title;
};

void grid_release(struct grid *grid);
#define AUTO_GRID __attribute__((cleanup(grid_release))) struct grid

/* The new field, to be adjusted at once. NULL for NO_COLUMN, or a column that is there already. */
struct grid_field *grid_add(struct grid *grid, int column);
/* The same by name, with a title and a value for `spare`. */
struct grid_field *grid_add_named(struct grid *grid, const char *name, const char *title,
				  unsigned spare);
/* Widens the fields to hold the row. */
void grid_measure(struct grid *grid, size_t row);
/* After the last row is measured: narrows the fields to the screen. */
void grid_fit(struct grid *grid);

/* The columns that a row takes, with its indent. */
size_t grid_width(const struct grid *grid);

void grid_draw_titles(struct grid *grid);
void grid_draw_row(const struct grid *grid, size_t row);
/* The same two, but they leave the line open, after a gap. */
void grid_draw_title_cells(struct grid *grid);
void grid_draw_cells(const struct grid *grid, size_t row);

/* A line of its own, after `lead`. */
void draw_total(struct screen *screen, const char *lead, const struct table *table,
		const struct table_total *total);

/* Red for a hot share of the profile and green for a warm one, as in perf. */
enum style style_of_share(const char *percentage);

#endif
