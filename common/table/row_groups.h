/* In the tables of --peek and --annotate, a function has several rows, which are drawn and chosen
 * together. A table that a script has sorted has no groups, and is then a table like any other. */
#ifndef PD_ROW_GROUPS_H
#define PD_ROW_GROUPS_H
#include "common/base/vec.h"

struct row_group {
	size_t first, end; /* rows */
	size_t lead; /* the one that names the function */
	double share; /* the function's percentage of its event */
};

struct row_groups {
	VEC(struct row_group) all;
};

static inline void row_groups_release(struct row_groups *groups)
{
	vec_release(&groups->all);
}

#define AUTO_GROUPS __attribute__((cleanup(row_groups_release))) struct row_groups

#endif
