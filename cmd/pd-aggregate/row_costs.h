/* Charges call paths to rows. A path counts as self for the row of its sample's own address, and
 * under --children for every row that it passes through; once only, even if it recurses. */
#ifndef PD_ROW_COSTS_H
#define PD_ROW_COSTS_H
#include "cmd/pd-aggregate/call_paths.h"

struct row_cost {
	struct total self;
	uint64_t children_period;
	bool present;
	/* What the row's tree is made of. Samples in the row itself give their whole path, which
	 * shows who calls it. Others give the part from the row on. */
	stretch_list stretches;
};

typedef VEC(struct row_cost) row_costs; /* by row */

/* The paths have been finished. */
void row_costs_charge(row_costs *costs, const struct call_paths *paths);

#endif
