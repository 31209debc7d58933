/* Draws a table in key order as a histogram or timeline: a bar after each row, and a line where
 * time slots or powers of two are missing between two rows.
 *
 *	Overhead  Samples  Period  @bytes:log2
 *	  20.00%        2       2            4  #####
 *	  -- 2 groups without a row
 *	  80.00%        8       8           32  ####################
 */
#ifndef PD_BARS_H
#define PD_BARS_H
#include "common/table/grid.h"

struct bars;

/* Borrows both. The table must be one of which table_is_in_key_order() is true. */
struct bars *bars_new(const struct table *table, struct screen *screen);
void bars_free(struct bars *bars);
DEFINE_AUTO(bars)

/* Says what the bars show, where that is not plain. */
void bars_draw_legend(const struct table *table, struct screen *screen);
/* The columns that a grid should leave free. */
size_t bars_least_width(const struct bars *bars);

/* Draws a key's row with its bar, after whatever sets it apart from the row before. Rows must come
 * in order. `spaced` says that a blank line has just been drawn. */
void bars_draw_row(struct bars *bars, const struct grid *grid, size_t row, bool spaced);

#endif
