/* --csv: for spreadsheets, in which no name may run as a formula. */
#include "cmd/pd-format/tables/dialect.h"
#include "common/base/text.h"
#include "common/table/chosen_columns.h"

static void add_csv_text(const struct dialect *dialect, struct buffer *out, const char *name)
{
	(void)dialect;
	AUTO_BUFFER printable = { 0 };
	text_make_printable(&printable, name);
	const char *text = buffer_text(&printable);
	const bool quoted = !*text || text[strcspn(text, ",\";")] || *text == ' ' ||
			    text[printable.size - 1] == ' ';
	if (quoted)
		buffer_add_char(out, '"');
	for (const char *at = text; *at; at++) {
		if (cell_would_run(text, at))
			buffer_add_char(out, '\'');
		if (*at == '"')
			buffer_add_char(out, '"');
		buffer_add_char(out, *at);
	}
	if (quoted)
		buffer_add_char(out, '"');
}

static bool write_table(const struct table *table, const struct plan *plan, struct output *out,
			struct error *err)
{
	(void)plan;
	AUTO_COLUMNS chosen = { 0 };
	table_chosen_columns(table, &chosen);
	/* A line with nothing on it is no row. */
	const char *no_value = chosen.all.count == 1 ? "\"\"" : "";
	const struct dialect csv = { "", ",", "\n", no_value, add_csv_text, false };
	dialect_add_names(&csv, table, output_buffer(out));
	return dialect_write_rows(&csv, table, out, err);
}

const struct format format_csv = { "csv", "comma-separated values", SETTINGS_OF_TABLES,
				   .write_table = write_table };
