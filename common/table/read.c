/* Reads a table's text. Its # lines may come in any order, as they do after sort(1). */
#include <inttypes.h>

#include "common/base/text.h"
#include "common/table/columns.h"

#define TABLE_VERSION 1
#define MOST_COLUMNS 1024
#define MOST_TOTALS 8192

struct parser {
	struct input *in;
	struct table *table;
	struct error *err;
	size_t width; /* from #columns, or from the first row if that comes earlier */
	bool began, ended;
	char *types; /* the fields of #types */
	VEC(uint64_t) row_lines;
};

/* The next field, unescaped, or NULL after the last. */
static char *next_field(char **rest)
{
	char *field = strsep(rest, "\t");
	return field ? text_unescape(field) : NULL;
}

static bool refuse_second_table(const struct parser *p)
{
	return input_fail(p->in, p->err,
			  "a second table begins here; tables do not add up, so merge the samples "
			  "instead, with pd-aggregate A B");
}

static bool read_version(struct parser *p, char *rest)
{
	if (p->began)
		return refuse_second_table(p);
	p->began = true;
	const char *version = rest ? next_field(&rest) : "";
	AUTO_FREE char *digits = xstrndup(version, strcspn(version, "."));
	uint64_t major;
	if (!parse_u64(digits, &major) || !major)
		return input_fail(p->in, p->err, "#pd-table needs a version number, not '%s'",
				  version);
	if (major > TABLE_VERSION)
		return input_fail(p->in, p->err,
				  "this table is version %s, and this pd reads version %d; "
				  "install a newer pd",
				  version, TABLE_VERSION);
	return true;
}

static bool read_columns(struct parser *p, char *rest)
{
	struct table *table = p->table;
	if (table->columns.count)
		return refuse_second_table(p);
	while (rest && rest[strspn(rest, "\t")]) {
		const char *name = next_field(&rest);
		if (!*name)
			return input_fail(p->in, p->err, "column %zu has no name",
					  table->columns.count + 1);
		if (table_column(table, name) != NO_COLUMN)
			return input_fail(p->in, p->err, "two columns are named '%s'", name);
		if (table->columns.count == MOST_COLUMNS)
			return input_fail(p->in, p->err, "more than %d columns", MOST_COLUMNS);
		table_add_column(table, name, COLUMN_UNDECLARED, NULL);
	}
	if (!table->columns.count)
		return input_fail(p->in, p->err, "#columns names none; separate them with tabs");
	if (p->width && p->width != table->columns.count)
		return input_fail(p->in, p->err,
				  "#columns names %zu fields, but the rows above it have %zu",
				  table->columns.count, p->width);
	p->width = table->columns.count;
	return true;
}

static bool read_total(struct parser *p, char *rest)
{
	const char *event = next_field(&rest);
	const char *samples_text = next_field(&rest), *period_text = next_field(&rest);
	uint64_t samples, period;
	if (!period_text || !parse_u64(samples_text, &samples) || !parse_u64(period_text, &period))
		return input_fail(p->in, p->err,
				  "#total needs an event, then its samples and its period as "
				  "whole numbers");
	if (table_total(p->table, event))
		return input_fail(p->in, p->err, "a second #total for %s; tables do not add up",
				  event);
	if (p->table->totals.count == MOST_TOTALS)
		return input_fail(p->in, p->err, "more than %d events", MOST_TOTALS);
	table_add_total(p->table, event, samples, period);
	return true;
}

static bool read_remark(struct parser *p, const char *record, char *rest,
			void (*add)(struct table *table, const char *name, const char *text))
{
	const char *name = next_field(&rest), *text = next_field(&rest);
	if (!text)
		return input_fail(p->in, p->err, "%s needs two fields after it, split by tabs",
				  record);
	add(p->table, name, text);
	return true;
}

static bool read_record(struct parser *p, char *line)
{
	/* A space ends the name too, so that a record typed with spaces is not taken for a comment.
	 */
	char *rest = line;
	const size_t length = strcspn(line, "\t ");
	const bool spaced = line[length] == ' ' && line[length + strspn(line + length, " \t")];
	const char *record = strsep(&rest, "\t ");

	if (strcmp(record, "#columns") == 0 && spaced)
		return input_fail(p->in, p->err, "#columns needs tabs between its fields");
	if (strcmp(record, "#pd-table") == 0)
		return read_version(p, rest);
	if (strcmp(record, "#columns") == 0)
		return read_columns(p, rest);
	if (spaced)
		return true;
	if (strcmp(record, "#total") == 0)
		return read_total(p, rest);
	if (strcmp(record, "#note") == 0)
		return read_remark(p, record, rest, table_add_note);
	if (strcmp(record, "#meta") == 0)
		return read_remark(p, record, rest, table_add_meta);
	if (strcmp(record, "#unit") == 0 && rest && strchr(rest, '\t'))
		return read_remark(p, record, rest, table_add_unit);
	if (strcmp(record, "#types") == 0 && rest && !p->types)
		p->types = (char *)table_keep(p->table, rest);
	p->ended |= strcmp(record, "#end") == 0;
	return true;
}

static void add_cell(struct table *table, char *text, size_t size, bool may_be_escaped)
{
	if (size == 1 && *text == '-') {
		table_add_text(table, NULL);
	} else if (may_be_escaped) {
		text[size] = '\0';
		table_add_text(table, text_unescape(text));
	} else {
		table_add_bytes(table, text, size);
	}
}

static bool read_row(struct parser *p, char *line)
{
	vec_push(&p->row_lines, input_line_number(p->in));
	const bool may_be_escaped = strchr(line, '\\');
	size_t count = 0;
	for (bool more = true; more;) {
		char *end = strchrnul(line, '\t');
		more = *end;
		/* A spreadsheet pads every line with tabs to the length of the longest. */
		if (!p->width || count < p->width || end != line) {
			add_cell(p->table, line, end - line, may_be_escaped);
			count++;
		}
		line = end + more;
	}
	if (!p->width)
		p->width = count;
	if (count != p->width)
		return input_fail(p->in, p->err,
				  "this row has %zu field%s, but the table has %zu column%s; "
				  "split fields with one tab, and write - for no value",
				  count, count == 1 ? "" : "s", p->width, p->width == 1 ? "" : "s");
	return true;
}

/* Rows are chosen and trees drawn by their amounts, so one that a script or a spreadsheet has
 * respelled must not pass for 0. */
static bool check_amounts(const struct parser *p)
{
	struct table *table = p->table;
	const int depth = table_has_trees(table) ? table_column(table, "depth") : NO_COLUMN;
	const char **cell = table->cells.items;
	vec_each(&p->row_lines, line) {
		const size_t row = line - p->row_lines.items;
		for (int column = 0; column < (int)p->width; column++, cell++) {
			if (table->columns.items[column].kind < COLUMN_AMOUNT || !*cell ||
			    (row && *cell == *(cell - p->width)))
				continue;
			while (**cell == ' ') /* as printf pads */
				++*cell;
			uint64_t whole;
			if (!**cell)
				*cell = NULL;
			else if (!(column == depth ? parse_u64(*cell, &whole)
						   : is_plain_number(*cell)))
				return fail(
					p->err,
					"%s:%" PRIu64
					": %s in row %zu is '%s', not a plain number such as %s",
					input_name(p->in), *line, table->columns.items[column].name,
					row + 1, *cell, column == depth ? "3" : "1234.5");
		}
	}
	return true;
}

static bool read_all(struct parser *p)
{
	for (char *line; (line = input_line(p->in, p->err));)
		if (!(text_is_hash_line(line) ? read_record(p, line) : read_row(p, line)))
			return false;
	if (error_is_set(p->err) || !p->table->columns.count)
		return fail(p->err, "%s: the table has no #columns line", input_name(p->in));
	table_settle_types(p->table, p->types);
	return check_amounts(p);
}

struct table *table_read(struct input *in, struct error *err)
{
	AUTO(table) *table = table_new();
	struct parser parser = { .in = in, .table = table, .err = err };
	const bool done = read_all(&parser);
	vec_release(&parser.row_lines);
	table->cut = parser.began && !parser.ended;
	if (table->cut)
		table_add_note(table, "damage", TABLE_CUT_NOTE);
	return done ? TAKE(table) : NULL;
}
