/* Which rows a table has, and in what order: by weight or by key, within --top and --percent-limit,
 * with each key nested in the one before (--hierarchy), and with events side by side (--group). */
#ifndef PD_AGGREGATE_RANKING_H
#define PD_AGGREGATE_RANKING_H
#include "cmd/pd-aggregate/plan.h"
#include "common/profile/rows.h"

/* Rows rank by `first`, then by the period of `self`, then by their keys. */
struct row_weight {
	uint64_t first; /* with children, their period; or else that of `self` again */
	struct total self;
};

/* Set the first two. A table may have millions, so the members are small. */
struct ranked_row {
	struct row_weight weight;
	row_id row;
	event_id event;
	uint32_t beside; /* where its weights of the other events start, in the ranking's */
	uint32_t first_part, part_count; /* private */
	uint8_t level; /* how many of the keys apply; 0 without --hierarchy */
	bool only_lends_keys; /* the weight is not that of `row`, but a sum or another event's */
};

typedef VEC(struct ranked_row) ranked_rows;

/* Fill `rows`, and zero the rest. */
struct ranking {
	ranked_rows rows;
	VEC(event_id) other_events; /* with --group; every row is then of the leading event */
	VEC(struct row_weight) beside;
	event_id lead;
};

/* `totals` is by event. Fails if the events do not suit --group. */
bool ranking_arrange(struct ranking *ranking, const struct plan *plan, struct rows *rows,
		     const struct total *totals, size_t event_count, struct error *err);
void ranking_release(struct ranking *ranking);

static inline double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

#endif
