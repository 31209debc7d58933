/* --json on a table: one object a line. */
#include "cmd/pd-format/shared/json.h"
#include "cmd/pd-format/tables/dialect.h"

static void add_text(const struct dialect *dialect, struct buffer *out, const char *text)
{
	(void)dialect;
	json_add_string(out, text);
}

static bool write_table(const struct table *table, const struct plan *plan, struct output *out,
			struct error *err)
{
	(void)plan;
	static const struct dialect json = { "{", ",", "}\n", "null", add_text, true };
	return dialect_write_rows(&json, table, out, err);
}

const struct format format_json_rows = { "json", "one JSON object a row", SETTINGS_OF_TABLES,
					 .write_table = write_table };
