/* The things that pd-aggregate makes, and what its tables have in common. */
#ifndef PD_AGGREGATE_REPORT_H
#define PD_AGGREGATE_REPORT_H
#include "cmd/pd-aggregate/plan.h"
#include "common/profile/profile.h"
#include "common/profile/rows.h"
#include "common/stream/writer.h"

/* Each reads the whole profile, and fills the table unless that fails. */
bool report_samples(struct profile *profile, const struct plan *plan, struct table *table,
		    struct error *err);
bool report_branches(struct profile *profile, const struct plan *plan, struct table *table,
		     struct error *err);
bool report_peek(struct profile *profile, const struct plan *plan, struct table *table,
		 struct error *err);
bool report_annotate(struct profile *profile, const struct plan *plan, struct table *table,
		     struct error *err);
/* Whichever of those the plan asks for. */
bool report_table(struct profile *profile, const struct plan *plan, struct table *table,
		  struct error *err);

/* --samples: combines samples of equal keys and stack, and puts them. The caller ends the stream.
 */
bool compact_samples(struct profile *profile, const struct plan *plan, struct writer *out,
		     struct error *err);

/* A row's rank: by `first`, then by `second`, then by its keys. */
struct ranked_row {
	row_id row;
	event_id event; /* report_begin() fills this in */
	uint64_t first, second;
};

/* Set the first four. */
struct report {
	struct profile *profile;
	const struct plan *plan;
	struct table *table;
	struct rows *rows;
	VEC(struct total) totals; /* by event */
	VEC(struct ranked_row) ranking;
	bool is_explained; /* why there are no rows has been told */
};

void report_release(struct report *report);
#define AUTO_REPORT __attribute__((cleanup(report_release))) struct report

/* Takes the totals from the profile, once that has been read. */
void report_count_samples(struct report *report);
/* Once they are filled: gives them to the table, with the profile's notes. */
void report_add_head(struct report *report, bool any_rows);
/* Once the ranking is filled too: does that, adds the columns up
 * to `event`, drops from the ranking what --top and --percent-limit leave out, and puts the rest in
 * the order of --order. */
void report_begin(struct report *report);
/* Adds the cells up to `event`. */
void report_add_cells(struct report *report, const struct ranked_row *row, struct total cost,
		      uint64_t whole_period);
/* For a report of branches whose profile turned out to have none. */
void note_missing_branches(struct profile *profile);

static inline double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

#endif
