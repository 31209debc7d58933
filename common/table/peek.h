/* Draws the table of pd-aggregate --peek, with each function between its callers and its callees:
 *
 *	 Total    Self  Samples  Function
 *	75.00%               15    from main
 *	75.00%  25.00%       15  work  dso=prog
 *	50.00%               10    calls leaf
 */
#ifndef PD_PEEK_H
#define PD_PEEK_H
#include "common/table/grid.h"
#include "common/table/row_groups.h"

/* Whether it has the columns. */
bool table_is_peek(const struct table *table);
/* False, with no groups, unless it is such a table and has rows, each in its place. */
bool peek_find_groups(const struct table *table, struct row_groups *groups);
bool peek_draw(struct screen *screen, const struct table *table, const struct row_groups *groups,
	       struct error *err);

#endif
