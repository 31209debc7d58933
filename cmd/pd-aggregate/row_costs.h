/* What each row costs, by itself and with all that it calls. */
#ifndef PD_ROW_COSTS_H
#define PD_ROW_COSTS_H
#include "cmd/pd-aggregate/pruner.h"

struct row_cost {
	struct total self;
	uint64_t children_period;
	size_t stretch_count;
	bool present;
};

typedef VEC(struct row_cost) row_costs; /* by row */

/* The paths have been finished. Also adds the stretches to the pruner. */
void row_costs_charge(row_costs *costs, const struct call_paths *paths, struct pruner *pruner);

#endif
