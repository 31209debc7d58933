/* Chooses a table's rows. A key's call tree goes wherever its row goes. */
#ifndef PD_FORMAT_CHOOSE_ROWS_H
#define PD_FORMAT_CHOOSE_ROWS_H
#include "cmd/pd-format/shared/export.h"

/* Applies the selection, --where, the filters, --percent-limit and --top, in that order. It is
 * misuse if the table lacks the column that a flag needs. */
bool table_choose_rows(struct table *table, const struct plan *plan, struct error *err);

#endif
