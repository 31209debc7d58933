/* What every kind of diff shares: the request, one dictionary for both sides, the table with its
 * notes, and the gate. */
#ifndef PD_BLOCKDIFF_COMPARISON_H
#define PD_BLOCKDIFF_COMPARISON_H
#include "cmd/pd-blockdiff/stats.h"
#include "common/cli/cli.h"
#include "common/profile/health.h"
#include "common/sample/keys.h"
#include "common/table/table.h"

enum side {
	OLD,
	NEW,
	SIDE_COUNT
};

enum method {
	METHOD_CYCLES,
	METHOD_DELTA,
	METHOD_DELTA_ABS,
	METHOD_RATIO,
	METHOD_WDIFF
};

struct request {
	VEC(const char *) runs[SIDE_COUNT]; /* paths */
	enum method method;
	double weights[SIDE_COUNT]; /* wdiff's; otherwise 1 */
	struct key_list keys;
	bool by_function, order_by_impact;
	bool gated;
	double fail_over; /* percent */
};

/* A row that the gate is to judge. */
struct suspect {
	struct difference rise; /* in any unit; more is worse */
	bool needs_second_rise;
	struct difference second_rise;
	double cost; /* as a percentage of OLD */
	size_t row; /* in the table */
};

struct comparison {
	const struct request *request;
	const struct cli *cli;
	struct dictionary *dict;
	struct health *health[SIDE_COUNT];
	struct table *table;
	struct test interval; /* at 95% */
	VEC(struct suspect) suspects;
	bool quiet; /* notes go only into the table */
	bool regressed;
};

struct comparison *comparison_new(const struct request *request, const struct cli *cli);
void comparison_free(struct comparison *comparison);
DEFINE_AUTO(comparison)

const char *side_name(enum side side);

void comparison_add_totals(struct comparison *comparison, const event_id events[SIDE_COUNT]);
/* Keeps a note in the table, and tells it unless asked to be quiet. */
void comparison_note(struct comparison *comparison, const char *kind, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* For a finished table: says why a question has left it without rows. */
void comparison_explain_if_empty(struct comparison *comparison);

/* Offers the gate the row that is about to be added to the table. */
void comparison_suspect(struct comparison *comparison, struct suspect suspect);
/* Judges the finished table. Messages name a row by `name_count` columns from `first_name`. */
void comparison_judge(struct comparison *comparison, size_t first_name, size_t name_count);

#endif
