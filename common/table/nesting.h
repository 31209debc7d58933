/* In a table of pd-aggregate --hierarchy, a row of level N has a value for the first N keys, and is
 * followed by the rows that it adds up. It is drawn as the last of those values, indented. */
#ifndef PD_NESTING_H
#define PD_NESTING_H
#include "common/table/grid.h"

/* The room that the keys should have, after the numbers. */
#define NESTING_WIDTH 36

struct nesting {
	int level; /* a column, or NO_COLUMN if the rows are not nested */
	int first_key, key_count;
};

/* Rows that a script has sorted, or parted from their parents, are nested no longer. */
struct nesting nesting_of(const struct table *table);
/* From 1; 0 for a node of a call tree. */
size_t nesting_level(const struct nesting *nesting, const struct table *table, size_t row);
/* Whether the nesting shows the column, so that the grid should not. */
bool nesting_shows(const struct nesting *nesting, int column);

void nesting_draw_titles(const struct nesting *nesting, struct grid *grid);
void nesting_draw_row(const struct nesting *nesting, const struct grid *grid, size_t row);

#endif
