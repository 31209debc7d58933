/* What every kind of diff shares: the plan, one dictionary for both sides, the table with its
 * notes, and the gate. */
#ifndef PD_BLOCKDIFF_COMPARISON_H
#define PD_BLOCKDIFF_COMPARISON_H
#include "cmd/pd-blockdiff/stats.h"
#include "common/profile/profile.h"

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

struct plan {
	VEC(const char *) runs[SIDE_COUNT]; /* paths */
	struct profile_options reading;
	enum method method;
	double weights[SIDE_COUNT]; /* wdiff's; otherwise 1 */
	struct key_list keys;
	bool children; /* of a key diff: a row includes all that it calls */
	bool by_function, order_by_impact, annotate;
	bool gated;
	double fail_over; /* percent */
};

/* A row that the gate is to judge. */
struct gate_row {
	struct difference rise; /* in any unit; more is worse */
	bool needs_second_rise;
	struct difference second_rise;
	double cost; /* as a percentage of OLD */
	size_t row; /* in the table */
};

struct comparison {
	const struct plan *plan;
	struct dictionary *dict;
	struct profile *profiles[SIDE_COUNT];
	struct table *table;
	struct test interval; /* at 95% */
	VEC(struct gate_row) gate_rows;
	bool regressed;
};

/* Borrows both. */
struct comparison *comparison_new(const struct plan *plan, struct table *table);
void comparison_free(struct comparison *comparison);
DEFINE_AUTO(comparison)

const char *side_name(enum side side);

void comparison_add_totals(struct comparison *comparison, const event_id events[SIDE_COUNT]);

/* For a finished table: says why a filter has left it without rows. */
void comparison_explain_if_empty(struct comparison *comparison);

/* Offers the gate the row that is about to be added to the table. */
void comparison_offer_to_gate(struct comparison *comparison, struct gate_row candidate);
/* Judges the finished table. Messages name a row by `name_count` columns from `first_name`. */
void comparison_judge(struct comparison *comparison, size_t first_name, size_t name_count);

/* The two kinds of diff: of cycles, by block or function, and of the weight of each row of --sort
 * keys. Each reads the inputs, fills the table and judges it. */
bool block_diff(struct comparison *comparison, struct error *err);
bool key_diff(struct comparison *comparison, struct error *err);

#endif
