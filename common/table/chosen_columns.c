#include "common/table/chosen_columns.h"

#include "common/base/text.h"

static bool is_listed(const struct column_list *list, int column)
{
	vec_each(&list->all, listed)
		if (*listed == column)
			return true;
	return false;
}

bool column_is_called(const struct column *column, const char *name)
{
	if (!starts_with(column->name, name))
		return false;
	const char after = column->name[strlen(name)];
	return !after || (after == ':' && column->kind >= COLUMN_AMOUNT);
}

void column_list_add(struct column_list *list, const struct table *table, const char *name)
{
	for (int column = 0; column < (int)table->columns.count; column++)
		if (column_is_called(&table->columns.items[column], name) &&
		    !is_listed(list, column))
			vec_push(&list->all, column);
}

bool table_chosen_columns(const struct table *table, struct column_list *list)
{
	AUTO_FREE char *names = xstrdup(remark_named(&table->meta, META_FIELDS) ?: "");
	for (char *rest = names, *name; *names && (name = strsep(&rest, ","));)
		column_list_add(list, table, name);
	if (list->all.count)
		return true;
	for (int column = 0; column < (int)table->columns.count; column++)
		vec_push(&list->all, column);
	return false;
}
