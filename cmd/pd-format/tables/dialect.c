#include "cmd/pd-format/tables/dialect.h"

#include "common/base/text.h"
#include "common/table/chosen_columns.h"

static void add_cell(const struct dialect *dialect, struct buffer *out, const char *cell,
		     bool numeric)
{
	if (!cell)
		buffer_add_text(out, dialect->no_value);
	else if (numeric && is_plain_number(cell))
		buffer_add_text(out, cell + (*cell == '+'));
	else
		dialect->add_text(dialect, out, cell);
}

bool dialect_write_rows(const struct dialect *dialect, const struct table *table,
			struct output *out, struct error *err)
{
	AUTO_COLUMNS chosen = { 0 };
	table_chosen_columns(table, &chosen);
	struct buffer *text = output_buffer(out);
	for (size_t row = 0, rows = table_rows(table); row < rows; row++) {
		vec_each(&chosen.all, column) {
			const struct column *type = &table->columns.items[*column];
			buffer_add_text(text, column > chosen.all.items ? dialect->separator
									: dialect->row_start);
			if (dialect->keyed) {
				dialect->add_text(dialect, text, type->name);
				buffer_add_char(text, ':');
			}
			add_cell(dialect, text, table_cell(table, row, *column),
				 type->kind != COLUMN_TEXT);
		}
		buffer_add_text(text, dialect->row_end);
		if (!output_drain(out, err))
			return false;
	}
	return true;
}

void dialect_add_names(const struct dialect *dialect, const struct table *table, struct buffer *out)
{
	AUTO_COLUMNS chosen = { 0 };
	table_chosen_columns(table, &chosen);
	vec_each(&chosen.all, column) {
		buffer_add_text(out, column > chosen.all.items ? dialect->separator
							       : dialect->row_start);
		dialect->add_text(dialect, out, table->columns.items[*column].name);
	}
	buffer_add_text(out, dialect->row_end);
}

bool cell_would_run(const char *text, const char *at)
{
	if (at > text && at[-1] != ';')
		return false;
	at += strspn(at, " \"");
	return *at && strchr("=+-@", *at);
}
