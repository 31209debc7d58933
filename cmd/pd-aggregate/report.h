/* What the table of samples and the table of branches have in common. */
#ifndef PD_AGGREGATE_REPORT_H
#define PD_AGGREGATE_REPORT_H
#include "cmd/pd-aggregate/profile.h"
#include "cmd/pd-aggregate/source.h"
#include "common/table/table.h"

struct report {
	struct table *table;
	const struct dictionary *dict;
	struct rows *rows;
	const struct options *options;
	VEC(struct weight) totals; /* by event */
};

/* A row's place in the table: by `first`, then by `second`, then by its keys. */
struct ranked_row {
	row_id row;
	event_id event; /* report_rank() fills this in */
	uint64_t first, second;
};

typedef VEC(struct ranked_row) ranking;

/* Adds the totals, and the columns up to `event`. `unit` names the second column. */
void report_begin(struct report *report, const char *unit);
/* Sorts by event and rank, and drops what --top and --percent-limit leave out. */
void report_rank(const struct report *report, ranking *rows);
uint64_t report_event_period(const struct report *report, row_id row);
/* Adds the cells up to `event`. */
void report_add_cells(struct report *report, row_id row, struct weight weight,
		      uint64_t whole_period);

static inline double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

/* Each reads the whole source, and fills the table unless that fails. */
bool report_samples(struct source *source, const struct options *options, struct table *table,
		    struct error *err);
bool report_branches(struct source *source, const struct options *options, struct table *table,
		     struct error *err);

#endif
