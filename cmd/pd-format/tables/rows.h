/* Chooses a table's rows. A key's call tree goes wherever its row goes. */
#ifndef PD_FORMAT_ROWS_H
#define PD_FORMAT_ROWS_H
#include "cmd/pd-format/options.h"
#include "common/table/table.h"

/* Applies the selection, the query, --percent-limit and --top, in that order. Exits with
 * EXIT_USAGE if the table lacks the column that a flag needs. */
bool table_choose_rows(struct table *table, const struct cli *cli, const struct options *options,
		       struct error *err);

#endif
