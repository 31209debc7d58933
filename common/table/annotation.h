/* Draws the table of pd-aggregate --annotate: a heading for each function, and its instructions
 * with their source, their jumps and their shares of it.
 *
 *	is_prime  demo  99.01% of cpu-clock
 *	 Share  Samples  Address     Instruction
 *	                             ··· 12 instructions
 *	               demo.c:14  │  for (int d = 2; d * d <= n; d++)
 *	64.10%      644     11a0  └→ add $0x1,%ecx
 */
#ifndef PD_ANNOTATION_H
#define PD_ANNOTATION_H
#include "common/table/grid.h"
#include "common/table/row_groups.h"

/* Whether it has the columns. */
bool table_is_annotation(const struct table *table);
/* Whether it is such a table, and the column would only be in the way among plain rows. */
bool annotation_only_draws_with(const struct table *table, const char *column);
/* False, with no groups, unless it is such a table and has rows, and those of each function lie
 * together in address order. Rows may be missing. */
bool annotation_find_groups(const struct table *table, struct row_groups *groups);
bool annotation_draw(struct screen *screen, const struct table *table,
		     const struct row_groups *groups, struct error *err);

#endif
