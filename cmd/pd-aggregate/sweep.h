/* Finds the stretches of the rows, in one pass over the finished paths. A path counts as self for
 * the row of its sample's own address, and under --children for every row that it passes through;
 * once only, even if it recurses. Samples in the row itself give their whole path, which shows who
 * calls it. Others give the part from the row on. */
#ifndef PD_SWEEP_H
#define PD_SWEEP_H
#include "cmd/pd-aggregate/call_paths.h"

struct row_stretch {
	row_id row;
	struct stretch stretch;
	bool is_self;
};

/* Gets them some at a time. */
typedef void stretch_visitor(void *context, const struct row_stretch *found, size_t count);

/* `wanted` is by place, and NULL for all of them. */
void sweep_paths(const struct call_paths *paths, const bool *wanted, stretch_visitor *visit,
		 void *context);

#endif
