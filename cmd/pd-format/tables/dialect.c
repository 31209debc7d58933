#include "cmd/pd-format/tables/dialect.h"

#include "common/base/text.h"

static void add_cell(const struct dialect *dialect, struct buffer *out, const char *cell,
		     bool numeric)
{
	if (!cell)
		buffer_add_text(out, dialect->no_value);
	else if (numeric && is_plain_number(cell))
		buffer_add_text(out, cell + (*cell == '+'));
	else
		dialect->add_text(out, cell);
}

bool dialect_write_rows(const struct dialect *dialect, const struct table *table,
			struct output *out, struct error *err)
{
	const int width = (int)table->columns.count;
	struct buffer *text = output_buffer(out);
	for (size_t row = 0, rows = table_rows(table); row < rows; row++) {
		for (int column = 0; column < width; column++) {
			buffer_add_text(text, column ? dialect->separator : dialect->row_start);
			if (dialect->keyed) {
				dialect->add_text(text, table->columns.items[column].name);
				buffer_add_char(text, ':');
			}
			add_cell(dialect, text, table_cell(table, row, column),
				 table->columns.items[column].kind != COLUMN_TEXT);
		}
		buffer_add_text(text, dialect->row_end);
		if (!output_drain(out, err))
			return false;
	}
	return true;
}

void dialect_add_names(const struct dialect *dialect, const struct table *table, struct buffer *out)
{
	for (size_t column = 0; column < table->columns.count; column++) {
		buffer_add_text(out, column ? dialect->separator : dialect->row_start);
		dialect->add_text(out, table->columns.items[column].name);
	}
	buffer_add_text(out, dialect->row_end);
}
