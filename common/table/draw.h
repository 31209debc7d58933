/* Draws a table for people: totals and notes on top, then aligned rows and their call trees. */
#ifndef PD_DRAW_H
#define PD_DRAW_H
#include "common/table/screen.h"
#include "common/table/table.h"

/* `histograms` adds the bar charts of a block diff. Does not commit the output. */
bool table_draw(const struct table *table, struct look look, bool histograms, struct output *out,
		struct error *err);

#endif
