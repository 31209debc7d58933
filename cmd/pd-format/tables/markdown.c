/* --markdown: a table, then a list of its totals and notes. */
#include <ctype.h>

#include "cmd/pd-format/tables/dialect.h"
#include "common/base/text.h"
#include "common/table/chosen_columns.h"
#include "common/table/columns.h"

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
	AUTO_BUFFER printable = { 0 };
	text_make_printable(&printable, name);
	const char *text = buffer_text(&printable);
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

static void add_cell_text(const struct dialect *dialect, struct buffer *out, const char *text)
{
	(void)dialect;
	add_markdown_text(out, text);
}

static void add_markdown_item(struct buffer *out, const char *lead, const char *text)
{
	buffer_printf(out, "- %s", lead);
	add_markdown_text(out, text);
	buffer_add_char(out, '\n');
}

static bool write_table(const struct table *table, const struct plan *plan, struct output *out,
			struct error *err)
{
	(void)plan;
	static const struct dialect markdown = { "| ", " | ", " |\n", "", add_cell_text, false };
	struct buffer *text = output_buffer(out);
	dialect_add_names(&markdown, table, text);
	AUTO_COLUMNS chosen = { 0 };
	table_chosen_columns(table, &chosen);
	vec_each(&chosen.all, column)
		buffer_add_text(text, table->columns.items[*column].kind == COLUMN_TEXT
					      ? "| --- "
					      : "| ---: ");
	buffer_add_text(text, "|\n");
	if (!dialect_write_rows(&markdown, table, out, err))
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

const struct format format_markdown = { "markdown", "a Markdown table", SETTINGS_OF_TABLES,
					.write_table = write_table };
