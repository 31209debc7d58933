#include "common/table/columns.h"

#include "common/base/event_name.h"
#include "common/base/text.h"

static const char *const KIND_NAMES[COLUMN_KIND_COUNT] = {
	"", "text", "number", "amount", "share", "change", "margin",
};

static const struct standard_column {
	struct column type;
	const char *title;
} STANDARD[] = {
	{ { "overhead", COLUMN_SHARE, "%" }, "Overhead" },
	{ { "children", COLUMN_SHARE, "%" }, "Children" },
	{ { "children_period", COLUMN_AMOUNT, UNIT_OF_EVENT }, "Children Period" },
	{ { "samples", COLUMN_AMOUNT, "samples" }, "Samples" },
	{ { "branches", COLUMN_AMOUNT, "branches" }, "Branches" },
	{ { "period", COLUMN_AMOUNT, UNIT_OF_EVENT }, "Period" },
	{ { "depth", COLUMN_AMOUNT, NULL }, "Depth" },
	{ { "frame", COLUMN_TEXT, NULL }, "Frame" },
	{ { "cycles", COLUMN_AMOUNT, "cycles" }, "Cycles" },
	{ { "mispredicted", COLUMN_AMOUNT, "%" }, "Mispred." },
	{ { "predicted", COLUMN_AMOUNT, "%" }, "Predicted" },
	{ { "iterations", COLUMN_AMOUNT, NULL }, "Iterations" },
	/* Keys declare their own types, and need a row here only for a title. */
	{ { "comm", COLUMN_TEXT, NULL }, "Command" },
	{ { "pid", COLUMN_NUMBER, NULL }, "Pid" },
	{ { "tid", COLUMN_NUMBER, NULL }, "Tid" },
	{ { "cpu", COLUMN_NUMBER, NULL }, "CPU" },
	{ { "time", COLUMN_NUMBER, "seconds" }, "Time" },
	{ { "stop", COLUMN_TEXT, NULL }, "Stop" },
	{ { "event", COLUMN_TEXT, NULL }, "Event" },
	{ { "dso", COLUMN_TEXT, NULL }, "Shared Object" },
	{ { "sym", COLUMN_TEXT, NULL }, "Symbol" },
	{ { "func", COLUMN_TEXT, NULL }, "Function" },
	{ { "inline", COLUMN_TEXT, NULL }, "Innermost Function" },
	{ { "srcline", COLUMN_TEXT, NULL }, "Source Line" },
	{ { "srcfile", COLUMN_TEXT, NULL }, "Source File" },
	{ { "addr", COLUMN_TEXT, NULL }, "Address" },
	{ { "vaddr", COLUMN_TEXT, NULL }, "ELF Address" },
	{ { "symoff", COLUMN_TEXT, NULL }, "Symbol+Offset" },
	{ { "insn", COLUMN_TEXT, NULL }, "Instruction" },
	{ { "symbol_from", COLUMN_TEXT, NULL }, "From Symbol" },
	{ { "symbol_to", COLUMN_TEXT, NULL }, "To Symbol" },
	{ { "dso_from", COLUMN_TEXT, NULL }, "From Object" },
	{ { "dso_to", COLUMN_TEXT, NULL }, "To Object" },
	{ { "srcline_from", COLUMN_TEXT, NULL }, "From Line" },
	{ { "srcline_to", COLUMN_TEXT, NULL }, "To Line" },
	{ { "addr_from", COLUMN_TEXT, NULL }, "From Address" },
	{ { "addr_to", COLUMN_TEXT, NULL }, "To Address" },
	{ { "mispredict", COLUMN_TEXT, NULL }, "Mispredict" },
	{ { "match", COLUMN_TEXT, NULL }, "Match" },
	{ { "start", COLUMN_TEXT, NULL }, "Start" },
	{ { "end", COLUMN_TEXT, NULL }, "End" },
	{ { "start_line", COLUMN_TEXT, NULL }, "Start Line" },
	{ { "end_line", COLUMN_TEXT, NULL }, "End Line" },
	/* From here on, a name means this only in a diff. */
	{ { "baseline", COLUMN_SHARE, "%" }, "Baseline" },
	{ { "new", COLUMN_SHARE, "%" }, "New" },
	{ { "ratio", COLUMN_AMOUNT, NULL }, "Ratio" },
	{ { "wdiff", COLUMN_CHANGE, UNIT_OF_EVENT }, "Wdiff" },
	{ { "old_samples", COLUMN_AMOUNT, "samples" }, "Old Samples" },
	{ { "new_samples", COLUMN_AMOUNT, "samples" }, "New Samples" },
	{ { "old_period", COLUMN_AMOUNT, UNIT_OF_EVENT }, "Old Period" },
	{ { "new_period", COLUMN_AMOUNT, UNIT_OF_EVENT }, "New Period" },
	{ { "unpaired", COLUMN_AMOUNT, "%" }, "Unpaired" },
	{ { "old_cycles", COLUMN_AMOUNT, "cycles" }, "Old" },
	{ { "new_cycles", COLUMN_AMOUNT, "cycles" }, "New" },
	{ { "delta", COLUMN_CHANGE, "cycles" }, "Delta" },
	{ { "ci95", COLUMN_MARGIN, "cycles" }, "95% CI" },
	{ { "old_count", COLUMN_AMOUNT, "passes" }, "Old Count" },
	{ { "new_count", COLUMN_AMOUNT, "passes" }, "New Count" },
	{ { "impact", COLUMN_CHANGE, "%" }, "Impact" },
};

static const struct standard_column *standard_column(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(STANDARD); i++)
		if (!strcmp(STANDARD[i].type.name, name))
			return &STANDARD[i];
	return NULL;
}

void table_add_standard_columns(struct table *table, const char *names)
{
	AUTO_FREE char *copy = xstrdup(names);
	for (char *rest = copy, *name; (name = strsep(&rest, " "));)
		vec_push(&table->columns, standard_column(name)->type);
}

const char *standard_title(const struct column *column)
{
	const struct standard_column *standard = standard_column(column->name);
	return standard && standard->type.kind == column->kind ? standard->title : NULL;
}

const char *column_title(const struct column *column, struct buffer *room)
{
	if (standard_title(column))
		return standard_title(column);
	if (!column->unit || !strcmp(column->unit, "%") || !strcmp(column->unit, UNIT_OF_EVENT))
		return column->name;
	buffer_printf(room, "%s (%s)", column->name, column->unit);
	return buffer_text(room);
}

/* UNIT_OF_EVENT only if the events differ in theirs. */
static const char *unit_of_all_events(const struct table *table)
{
	const char *unit = NULL;
	vec_each(&table->totals, total) {
		const char *own = remark_named(&table->units, total->event);
		if (total != table->totals.items && strcmp(own ?: "", unit ?: ""))
			return UNIT_OF_EVENT;
		unit = own;
	}
	return unit;
}

void column_write_type(const struct table *table, const struct column *column, struct buffer *out)
{
	const char *unit = strcmp(column->unit ?: "", UNIT_OF_EVENT) ? column->unit
								     : unit_of_all_events(table);
	buffer_add_char(out, '\t');
	text_escape(out, column->name, "=");
	buffer_printf(out, "=%s%s", KIND_NAMES[column->kind], unit ? ":" : "");
	text_escape(out, unit ?: "", "");
}

/* A script may have removed the column, and a later version may have other kinds. */
static void read_type(struct table *table, char *field)
{
	const int column = table_column(table, text_unescape(strsep(&field, "=")));
	const char *name = strsep(&field, ":");
	for (enum column_kind kind = COLUMN_TEXT;
	     column != NO_COLUMN && name && kind < COLUMN_KIND_COUNT; kind++) {
		if (strcmp(name, KIND_NAMES[kind]))
			continue;
		table->columns.items[column].kind = kind;
		table->columns.items[column].unit =
			kind == COLUMN_SHARE ? "%"
			: field && *field    ? table_keep(table, text_unescape(field))
					     : NULL;
	}
}

/* The first release had no #types line, but only the standard columns. */
static void imply_types(struct table *table)
{
	const bool is_diff = table_is_diff(table);
	const bool is_profile = is_diff || table_column(table, "overhead") != NO_COLUMN;
	vec_each(&table->columns, column) {
		const struct standard_column *standard = standard_column(column->name);
		if (!standard || (!is_diff && standard >= standard_column("baseline")) ||
		    (!is_profile && standard->type.kind >= COLUMN_AMOUNT))
			continue;
		*column = standard->type;
		if (column->kind >= COLUMN_CHANGE && table_column(table, "new") != NO_COLUMN)
			column->unit = table_column(table, "delta") != NO_COLUMN ? "%" : NULL;
	}
	vec_each(&table->totals, total)
		table_add_unit(table, total->event,
			       event_is_clock(total->event) ? "nanoseconds" : NULL);
}

static enum column_kind guess_kind(const struct table *table, int column)
{
	for (size_t row = 0; row < table_rows(table); row++)
		if (!is_plain_number(table_cell(table, row, column) ?: "0"))
			return COLUMN_TEXT;
	return COLUMN_NUMBER;
}

void table_settle_types(struct table *table, char *types)
{
	if (!types)
		imply_types(table);
	while (types)
		read_type(table, strsep(&types, "\t"));
	const int depth = table_has_trees(table) ? table_column(table, "depth") : NO_COLUMN;
	for (int column = 0; column < (int)table->columns.count; column++) {
		enum column_kind *kind = &table->columns.items[column].kind;
		*kind = *kind ?: column == depth ? COLUMN_AMOUNT : guess_kind(table, column);
	}
}

static bool has_column(const struct table *table, const char *name, enum column_kind kind)
{
	const int column = table_column(table, name);
	return column != NO_COLUMN && (table->columns.items[column].kind ?: kind) == kind;
}

bool table_is_diff(const struct table *table)
{
	return has_column(table, "baseline", COLUMN_SHARE) &&
	       has_column(table, "match", COLUMN_TEXT);
}

bool table_has_trees(const struct table *table)
{
	return has_column(table, "depth", COLUMN_AMOUNT) &&
	       has_column(table, "frame", COLUMN_TEXT) &&
	       has_column(table, "overhead", COLUMN_SHARE);
}

bool table_is_in_key_order(const struct table *table)
{
	return !strcmp(remark_named(&table->meta, "order") ?: "", "key") &&
	       table_weight_column(table) != NO_COLUMN;
}

int table_weight_column(const struct table *table)
{
	const int children = table_column(table, "children_period");
	return children != NO_COLUMN ? children : table_column(table, "period");
}

size_t table_depth(const struct table *table, size_t row, int depth_column)
{
	const char *text = table_cell(table, row, depth_column);
	uint64_t depth;
	return text && parse_u64(text, &depth) ? depth : 0;
}

void describe_duration(struct buffer *out, uint64_t nanoseconds)
{
	static const char *const units[] = { "us", "ms", "s" };
	if (nanoseconds < 1000) {
		buffer_printf(out, "%u ns", (unsigned)nanoseconds);
		return;
	}
	double value = (double)nanoseconds / 1000;
	size_t unit = 0;
	for (; value >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	buffer_printf(out, "%.2f %s", value, units[unit]);
}

void describe_weight(struct buffer *out, uint64_t samples, uint64_t period, const char *unit)
{
	buffer_add_decimal(out, samples);
	buffer_add_text(out, samples == 1 ? " sample, period " : " samples, period ");
	buffer_add_decimal(out, period);
	const bool is_time = unit && !strcmp(unit, "nanoseconds");
	if (unit)
		buffer_printf(out, " %s", is_time ? "ns" : unit);
	if (!is_time || period < 1000)
		return;
	buffer_add_text(out, " (");
	describe_duration(out, period);
	buffer_add_char(out, ')');
}

void describe_total(struct buffer *out, const struct table *table, const struct table_total *total)
{
	buffer_printf(out, "%s: ", total->event);
	if (table_column(table, "branches") == NO_COLUMN) {
		describe_weight(out, total->samples, total->period,
				remark_named(&table->units, total->event));
		return;
	}
	buffer_add_decimal(out, total->samples);
	buffer_add_text(out, total->samples == 1 ? " branch" : " branches");
}
