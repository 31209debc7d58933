/* The columns of --annotate, and a row for each instruction of a function. */
#ifndef PD_ANNOTATE_ROWS_H
#define PD_ANNOTATE_ROWS_H
#include "common/profile/code_profile.h"
#include "common/sample/keys.h"

/* Set the first four, and zero the rest. */
struct annotate_rows {
	struct table *table;
	const struct profile *profile;
	const struct code_profile *code;
	const struct key_style *style;
	/* Private: what the branch records hold. */
	bool has_runs, has_verdicts, has_cycles;
};

void annotate_add_columns(struct annotate_rows *rows);
/* `rank` is the function's place among its event's in the table, from 1. */
void annotate_add_rows(const struct annotate_rows *rows, const struct code_function *function,
		       const struct counted_listing *counted, uint64_t rank);

#endif
