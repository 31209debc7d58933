#include "cmd/pd-format/tables/export.h"

#include <ctype.h>

#include "cmd/pd-format/json.h"
#include "common/base/text.h"
#include "common/table/columns.h"

/* How a format writes a row. */
struct dialect {
	const char *row_start, *separator, *row_end, *no_value;
	void (*add_text)(struct buffer *out, const char *text);
	bool keyed; /* each value follows its column's name and a colon */
};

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

static bool write_rows(const struct dialect *dialect, const struct table *table, struct output *out,
		       struct error *err)
{
	const int width = (int)table->columns.count;
	AUTO_FREE bool *numeric = xcalloc(width, sizeof(*numeric));
	for (int column = 0; column < width; column++)
		numeric[column] = column_traits(table, column).kind != COLUMN_TEXT;

	struct buffer *text = output_buffer(out);
	for (size_t row = 0, rows = table_rows(table); row < rows; row++) {
		for (int column = 0; column < width; column++) {
			buffer_add_text(text, column ? dialect->separator : dialect->row_start);
			if (dialect->keyed) {
				dialect->add_text(text, table->columns.items[column]);
				buffer_add_char(text, ':');
			}
			add_cell(dialect, text, table_cell(table, row, column), numeric[column]);
		}
		buffer_add_text(text, dialect->row_end);
		if (!output_drain(out, err))
			return false;
	}
	return true;
}

static void add_column_names(const struct dialect *dialect, const struct table *table,
			     struct buffer *out)
{
	for (size_t column = 0; column < table->columns.count; column++) {
		buffer_add_text(out, column ? dialect->separator : dialect->row_start);
		dialect->add_text(out, table->columns.items[column]);
	}
	buffer_add_text(out, dialect->row_end);
}

bool table_export_json(const struct table *table, struct output *out, struct error *err)
{
	static const struct dialect json = { "{", ",", "}\n", "null", json_add_string, true };
	return write_rows(&json, table, out, err);
}

static bool starts_formula(const char *text)
{
	text += strspn(text, " \"");
	return *text && strchr("=+-@", *text);
}

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. Some
 * split at semicolons, where a cell can start too. */
static void add_csv_text(struct buffer *out, const char *name)
{
	AUTO_BUFFER harmless = { 0 };
	text_make_printable(&harmless, name);
	const char *text = buffer_text(&harmless);
	const bool quoted = !*text || text[strcspn(text, ",\";")] || *text == ' ' ||
			    text[harmless.size - 1] == ' ';
	if (quoted)
		buffer_add_char(out, '"');
	for (const char *at = text; *at; at++) {
		if ((at == text || at[-1] == ';') && starts_formula(at))
			buffer_add_char(out, '\'');
		if (*at == '"')
			buffer_add_char(out, '"');
		buffer_add_char(out, *at);
	}
	if (quoted)
		buffer_add_char(out, '"');
}

bool table_export_csv(const struct table *table, struct output *out, struct error *err)
{
	/* A line with nothing on it is no row. */
	const char *no_value = table->columns.count == 1 ? "\"\"" : "";
	const struct dialect csv = { "", ",", "\n", no_value, add_csv_text, false };
	add_column_names(&csv, table, output_buffer(out));
	return write_rows(&csv, table, out, err);
}

/* Whether the character could start emphasis, code, mathematics, a link or the next cell. */
static bool is_markup(const char *text, const char *at)
{
	if (*at == '_')
		return at == text || !isalnum((uint8_t)at[-1]) || !isalnum((uint8_t)at[1]);
	if (*at == ':')
		return at[1] == '/';
	if (*at == '.')
		return at - text >= 3 && strncasecmp(at - 3, "www", 3) == 0;
	return strchr("\\`*[]|~$@#", *at);
}

static void add_markdown_text(struct buffer *out, const char *name)
{
	AUTO_BUFFER harmless = { 0 };
	text_make_printable(&harmless, name);
	const char *text = buffer_text(&harmless);
	for (const char *at = text; *at; at++) {
		if (*at == '<' || *at == '>' || *at == '&') {
			buffer_add_text(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
			continue;
		}
		if (is_markup(text, at))
			buffer_add_char(out, '\\');
		buffer_add_char(out, *at);
	}
}

static void add_markdown_item(struct buffer *out, const char *label, const char *text)
{
	buffer_printf(out, "- %s", label);
	add_markdown_text(out, text);
	buffer_add_char(out, '\n');
}

bool table_export_markdown(const struct table *table, struct output *out, struct error *err)
{
	static const struct dialect markdown = {
		"| ", " | ", " |\n", "", add_markdown_text, false
	};
	struct buffer *text = output_buffer(out);
	add_column_names(&markdown, table, text);
	for (int column = 0; column < (int)table->columns.count; column++)
		buffer_add_text(text, column_traits(table, column).kind == COLUMN_TEXT ? "| --- "
										       : "| ---: ");
	buffer_add_text(text, "|\n");
	if (!write_rows(&markdown, table, out, err))
		return false;

	if (table->totals.count || table->notes.count)
		buffer_add_char(text, '\n');
	vec_each(&table->totals, total) {
		AUTO_BUFFER words = { 0 };
		describe_total(&words, table, total);
		add_markdown_item(text, "Total of ", buffer_text(&words));
	}
	vec_each(&table->notes, note)
		add_markdown_item(text, "Note: ", note->text);
	return true;
}
