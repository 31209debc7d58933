/* For --children: gathers one run's samples by stack, and then charges each stack's weight to every
 * row on it. A sample counts once in a row, however often recursion puts it there, so a row is
 * still a subset of the samples, and has the same statistics as without callees. */
#ifndef PD_BLOCKDIFF_CHILDREN_H
#define PD_BLOCKDIFF_CHILDREN_H
#include "cmd/pd-blockdiff/period_stats.h"
#include "common/profile/profile.h"
#include "common/profile/rows.h"

struct children;

/* Borrows both. */
struct children *children_new(const struct profile *profile, struct rows *rows);
void children_free(struct children *children);

void children_add(struct children *children, const struct sample *sample, context_id context);

typedef void charge_row(void *context, row_id row, event_id event,
			const struct period_stats *weight, bool is_self);

/* Charges the samples that were added since the last call. */
void children_charge(struct children *children, charge_row *charge, void *context);

#endif
