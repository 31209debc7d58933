#include "common/table/columns.h"

#include "common/base/event_name.h"
#include "common/base/text.h"

static const struct {
	const char *name;
	struct column_traits traits;
} known_columns[] = {
	{ "overhead", { "Overhead", COLUMN_SHARE } },
	{ "children", { "Children", COLUMN_SHARE } },
	{ "children_period", { "Children Period", COLUMN_NUMBER } },
	{ "samples", { "Samples", COLUMN_NUMBER } },
	{ "branches", { "Branches", COLUMN_NUMBER } },
	{ "period", { "Period", COLUMN_NUMBER } },
	{ "comm", { "Command", COLUMN_TEXT } },
	{ "pid", { "Pid", COLUMN_NUMBER } },
	{ "tid", { "Tid", COLUMN_NUMBER } },
	{ "cpu", { "CPU", COLUMN_NUMBER } },
	{ "time", { "Time", COLUMN_NUMBER } },
	{ "stop", { "Stop", COLUMN_TEXT } },
	{ "event", { "Event", COLUMN_TEXT } },
	{ "dso", { "Shared Object", COLUMN_TEXT } },
	{ "sym", { "Symbol", COLUMN_TEXT } },
	{ "inline", { "Innermost Function", COLUMN_TEXT } },
	{ "srcline", { "Source Line", COLUMN_TEXT } },
	{ "srcfile", { "Source File", COLUMN_TEXT } },
	{ "addr", { "Address", COLUMN_TEXT } },
	{ "depth", { "Depth", COLUMN_NUMBER } },
	{ "frame", { "Frame", COLUMN_TEXT } },

	{ "symbol_from", { "From Symbol", COLUMN_TEXT } },
	{ "symbol_to", { "To Symbol", COLUMN_TEXT } },
	{ "dso_from", { "From Object", COLUMN_TEXT } },
	{ "dso_to", { "To Object", COLUMN_TEXT } },
	{ "srcline_from", { "From Line", COLUMN_TEXT } },
	{ "srcline_to", { "To Line", COLUMN_TEXT } },
	{ "mispredict", { "Mispredict", COLUMN_TEXT } },
	{ "cycles", { "Cycles", COLUMN_NUMBER } },
	{ "mispredicted", { "Mispred.", COLUMN_PERCENT } },
	{ "predicted", { "Predicted", COLUMN_PERCENT } },
	{ "iterations", { "Iterations", COLUMN_NUMBER } },

	{ "baseline", { "Baseline", COLUMN_SHARE } },
	{ "new", { "New", COLUMN_SHARE } },
	{ "ratio", { "Ratio", COLUMN_NUMBER } },
	{ "wdiff", { "Wdiff", COLUMN_NUMBER } },
	{ "old_samples", { "Old Samples", COLUMN_NUMBER } },
	{ "new_samples", { "New Samples", COLUMN_NUMBER } },
	{ "old_period", { "Old Period", COLUMN_NUMBER } },
	{ "new_period", { "New Period", COLUMN_NUMBER } },
	{ "unpaired", { "Unpaired", COLUMN_PERCENT } },
	{ "old_cycles", { "Old", COLUMN_NUMBER } },
	{ "new_cycles", { "New", COLUMN_NUMBER } },
	{ "delta", { "Delta", COLUMN_NUMBER } },
	{ "ci95", { "95% CI", COLUMN_NUMBER } },
	{ "old_count", { "Old Count", COLUMN_NUMBER } },
	{ "new_count", { "New Count", COLUMN_NUMBER } },
	{ "impact", { "Impact", COLUMN_PERCENT } },
	{ "match", { "Match", COLUMN_TEXT } },
	{ "start", { "Start", COLUMN_TEXT } },
	{ "end", { "End", COLUMN_TEXT } },
	{ "start_line", { "Start Line", COLUMN_TEXT } },
	{ "end_line", { "End Line", COLUMN_TEXT } },
};

static const char *skip_digits(const char *text)
{
	while (*text >= '0' && *text <= '9')
		text++;
	return text;
}

bool is_plain_number(const char *text)
{
	text += *text == '-' || *text == '+';
	const char *end = *text == '0' ? text + 1 : skip_digits(text);
	if (end != text && *end == '.') {
		text = end + 1;
		end = skip_digits(text);
	}
	if (end != text && (*end == 'e' || *end == 'E')) {
		text = end + 1 + (end[1] == '-' || end[1] == '+');
		end = skip_digits(text);
	}
	return end != text && !*end;
}

static struct column_traits guess_traits(const struct table *table, int column)
{
	struct column_traits traits = { table->columns.items[column], COLUMN_NUMBER };
	for (size_t row = 0; row < table_rows(table) && traits.kind == COLUMN_NUMBER; row++) {
		const char *cell = table_cell(table, row, column);
		if (cell && !is_plain_number(cell))
			traits.kind = COLUMN_TEXT;
	}
	return traits;
}

const struct column_traits *known_column(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_columns); i++)
		if (strcmp(known_columns[i].name, name) == 0)
			return &known_columns[i].traits;
	return NULL;
}

struct column_traits column_traits(const struct table *table, int column)
{
	const char *name = table->columns.items[column];
	const struct column_traits *known = known_column(name);
	/* A script's table may have these too, and mean something else by them. */
	const bool borrowed = (strcmp(name, "new") == 0 || strcmp(name, "baseline") == 0) &&
			      !table_is_diff(table);
	return known && !borrowed ? *known : guess_traits(table, column);
}

bool table_is_diff(const struct table *table)
{
	return table_column(table, "baseline") != NO_COLUMN &&
	       table_column(table, "match") != NO_COLUMN;
}

bool table_has_trees(const struct table *table)
{
	return table_column(table, "depth") != NO_COLUMN &&
	       table_column(table, "frame") != NO_COLUMN &&
	       table_column(table, "overhead") != NO_COLUMN;
}

size_t table_depth(const struct table *table, size_t row, int depth_column)
{
	const char *text = table_cell(table, row, depth_column);
	uint64_t depth;
	return text && parse_u64(text, &depth) ? depth : 0;
}

static void describe_duration(struct buffer *out, uint64_t nanoseconds)
{
	static const char *const units[] = { "us", "ms", "s" };
	double value = (double)nanoseconds / 1000;
	size_t unit = 0;
	for (; value >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	buffer_printf(out, "%.2f %s", value, units[unit]);
}

void describe_weight(struct buffer *out, uint64_t samples, uint64_t period, bool nanoseconds)
{
	buffer_add_decimal(out, samples);
	buffer_add_text(out, samples == 1 ? " sample, period " : " samples, period ");
	buffer_add_decimal(out, period);
	if (!nanoseconds)
		return;
	buffer_add_text(out, " ns");
	if (period < 1000)
		return;
	buffer_add_text(out, " (");
	describe_duration(out, period);
	buffer_add_char(out, ')');
}

void describe_total(struct buffer *out, const struct table *table, const struct table_total *total)
{
	buffer_printf(out, "%s: ", total->event);
	if (table_column(table, "branches") == NO_COLUMN) {
		describe_weight(out, total->samples, total->period, event_is_clock(total->event));
		return;
	}
	buffer_add_decimal(out, total->samples);
	buffer_add_text(out, total->samples == 1 ? " branch" : " branches");
}
