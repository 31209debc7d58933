/* Which instructions of an annotated function are drawn and which are folded, and where their jumps
 * lead. */
#ifndef PD_ANNOTATION_LINES_H
#define PD_ANNOTATION_LINES_H
#include "common/table/jump_arrows.h"
#include "common/table/row_groups.h"
#include "common/table/table.h"

/* One instruction, or a fold of several. */
struct annotation_line {
	size_t first, end; /* rows */
	bool is_fold;
	bool follows_gap; /* the table lacks the instructions before it */
	bool jumps_within; /* the function */
};

struct annotation_lines {
	VEC(struct annotation_line) all;
	struct jump_arrows gutter; /* yet to be placed */
	bool any_fold;
};

/* The group is one that annotation_find_groups() gave. */
struct annotation_lines annotation_lines_of(const struct table *table,
					    const struct row_group *group, bool folds);
void annotation_lines_release(struct annotation_lines *lines);

/* The number in a cell such as 0x1130; false if there is none. */
bool annotation_address(const struct table *table, size_t row, int column, uint64_t *address);

#endif
