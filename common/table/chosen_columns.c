#include "common/table/chosen_columns.h"

#include "common/base/text.h"

static bool is_listed(const struct column_list *list, int column)
{
	vec_each(&list->all, listed)
		if (*listed == column)
			return true;
	return false;
}

bool column_list_add(struct column_list *list, const struct table *table, const char *name)
{
	bool found = false;
	for (int column = 0; column < (int)table->columns.count; column++) {
		const struct column *type = &table->columns.items[column];
		if (!starts_with(type->name, name))
			continue;
		const char after = type->name[strlen(name)];
		if (after && (after != ':' || type->kind < COLUMN_AMOUNT))
			continue;
		found = true;
		if (!is_listed(list, column))
			vec_push(&list->all, column);
	}
	return found;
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
