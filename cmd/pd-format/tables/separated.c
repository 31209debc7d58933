/* -t: rows whose fields are split by the user's own separator, as perf report -t writes them. */
#include "cmd/pd-format/tables/dialect.h"
#include "common/base/text.h"

/* Blanks count only in a separator that has nothing else, so " | " spares the spaces in names. */
static bool separates(const char *separator, char byte)
{
	return strchr(separator, byte) && (byte != ' ' || !separator[strspn(separator, " ")]);
}

static void add_text(const struct dialect *dialect, struct buffer *out, const char *name)
{
	AUTO_BUFFER printable = { 0 };
	text_make_printable(&printable, name);
	const char *text = buffer_text(&printable);
	for (const char *at = text; *at; at++) {
		/* A quote would swallow later fields in a spreadsheet, and a # hide the row. */
		if (cell_would_run(text, at) || (at == text && strchr("\"#", *at)))
			buffer_add_char(out, '\'');
		buffer_add_char(out, separates(dialect->separator, *at) ? '.' : *at);
	}
}

static bool write_table(const struct table *table, const struct plan *plan, struct output *out,
			struct error *err)
{
	const struct dialect dialect = { "", plan->separator ?: ",", "\n", "-", add_text, false };
	buffer_add_text(output_buffer(out), "# ");
	dialect_add_names(&dialect, table, output_buffer(out));
	return dialect_write_rows(&dialect, table, out, err);
}

const struct format format_separated = { "field-separator",  "fields split by SEP, and not padded",
					 SETTINGS_OF_TABLES, .letter = 't',
					 .argument = "SEP",  .write_table = write_table };
