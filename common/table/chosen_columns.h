/* The columns of a table that are to be shown. "#meta fields" may name some, joined by commas; the
 * table itself keeps the others, which limits, sections and trees may need. */
#ifndef PD_CHOSEN_COLUMNS_H
#define PD_CHOSEN_COLUMNS_H
#include "common/table/table.h"

#define META_FIELDS "fields"

struct column_list {
	VEC(int) all;
};

static inline void column_list_release(struct column_list *list)
{
	vec_release(&list->all);
}

#define AUTO_COLUMNS __attribute__((cleanup(column_list_release))) struct column_list

/* Whether the column has that name, or is the same for another event, as overhead:cycles is. */
bool column_is_called(const struct column *column, const char *name);
/* Adds the columns that are called so, unless they are listed already. */
void column_list_add(struct column_list *list, const struct table *table, const char *name);
/* The chosen columns in their order, or else all. False in that case. */
bool table_chosen_columns(const struct table *table, struct column_list *list);

#endif
