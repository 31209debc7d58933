/* Draws the call tree that follows a key's row. It forks only where a frame has several children;
 * an only child stands under its parent, with a percentage if it has less of the weight:
 *
 *	└─ 70.00% main
 *	   │      start
 *	   60.00% run
 *	   ├─ 40.00% parse
 *	   └─ 20.00% emit
 */
#ifndef PD_TREE_H
#define PD_TREE_H
#include "common/table/grid.h"

struct tree_painter;

/* Borrows both. The table must be one of which table_has_trees() is true. */
struct tree_painter *tree_painter_new(const struct table *table, struct screen *screen);
void tree_painter_free(struct tree_painter *painter);
DEFINE_AUTO(tree_painter)

/* The column that the table asks to see at its nodes; NO_COLUMN for their percentages. */
int tree_value_column(const struct table *table);

/* The nodes are the rows from `first` up to `end`. */
bool tree_draw(struct tree_painter *painter, size_t first, size_t end, struct error *err);

#endif
