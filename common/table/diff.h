/* What is special about drawing pd-blockdiff's tables. */
#ifndef PD_DIFF_H
#define PD_DIFF_H
#include "common/table/grid.h"

/* Whether the table compares two profiles block by block. */
bool table_is_block_diff(const struct table *table);

/* In a table of ratios, moves the rows that have few samples after the others of their event, and
 * adds a note if that changed the order. Scripts rely on the order as written, so this is only for
 * a table that is to be drawn, or cut to its top. */
void diff_rank_for_people(struct table *table);

/* Both sides' totals, and a line on how to read the rows. */
void diff_draw_totals(struct screen *screen, const struct table *table);
/* Adds the table's measures to the grid, in the order in which they are read. */
void diff_add_fields(struct grid *grid);
/* Draws the rows of a block diff under their functions, with bar charts if `histograms`, and with
 * the instructions of those that changed, if the table has them. */
bool diff_draw_blocks(struct screen *screen, const struct table *table, bool histograms,
		      struct error *err);

#endif
