/* The things that pd-aggregate makes, and what its tables have in common. */
#ifndef PD_AGGREGATE_REPORT_H
#define PD_AGGREGATE_REPORT_H
#include "cmd/pd-aggregate/ranking.h"
#include "common/profile/profile.h"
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

/* Set the first four. */
struct report {
	struct profile *profile;
	const struct plan *plan;
	struct table *table;
	struct rows *rows;
	VEC(struct total) totals; /* by event */
	struct ranking ranking;
	size_t common_columns; /* those that report_begin() adds */
	bool is_explained; /* why there are no rows has been told */
};

void report_release(struct report *report);
#define AUTO_REPORT __attribute__((cleanup(report_release))) struct report

/* Takes the totals from the profile, once that has been read. */
void report_count_samples(struct report *report);
/* Once they are filled: gives them to the table, with the profile's notes. */
void report_add_head(struct report *report, bool any_rows);
/* Once the ranking's rows are filled too: does that, arranges them, and adds the columns that every
 * table has. */
bool report_begin(struct report *report, struct error *err);
/* Adds the cells of those columns: for the row itself, or for a line under it of that cost. */
void report_add_row(struct report *report, const struct ranked_row *row);
void report_add_line(struct report *report, const struct ranked_row *row, struct total cost,
		     uint64_t whole_period);
/* After the last column: says which of them are to be shown, if not all. */
void report_choose_fields(struct report *report);
/* For a report of branches whose profile turned out to have none. */
void note_missing_branches(struct profile *profile);

#endif
