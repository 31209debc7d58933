#include "common/table/diff.h"

#include <float.h>
#include <math.h>

#include "common/base/text.h"
#include "common/table/histogram.h"
#include "common/table/side_by_side.h"

#define BLOCK_INDENT 2
#define HISTOGRAM_INDENT 6
#define CODE_INDENT 4
/* With fewer on both sides together, chance alone often doubles or halves a row. */
#define ENOUGH_SAMPLES 30

/* In the order shown. A narrow screen loses the greatest `spare` first. */
static const struct measure {
	const char *column;
	unsigned spare;
	const char *title; /* NULL for the column's own */
} measures[] = {
	{ "baseline", 0, NULL },       { "new", 0, NULL },
	{ "old_cycles", 0, NULL },     { "new_cycles", 0, NULL },
	{ "delta", 0, NULL },	       { "ratio", 0, NULL },
	{ "wdiff", 0, NULL },	       { "ci95", 0, NULL },
	{ "impact", 0, NULL },	       { "unpaired", 1, NULL },
	{ "old_self", 2, "Old Self" }, { "new_self", 2, "New Self" },
	{ "old_count", 4, NULL },      { "new_count", 5, NULL },
	{ "old_samples", 4, NULL },    { "new_samples", 4, NULL },
	{ "old_period", 6, NULL },     { "new_period", 6, NULL },
	{ "match", 0, NULL },
};
#define SPARE_MATCH 3
#define SPARE_OFFSETS 2

static bool has_column(const struct table *table, const char *name)
{
	return table_column(table, name) != NO_COLUMN;
}

bool table_is_block_diff(const struct table *table)
{
	static const char *const needed[] = {
		"start", "end", "start_line", "end_line", "dso", "sym"
	};
	for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
		if (!has_column(table, needed[i]))
			return false;
	return table_is_diff(table);
}

static const char *legend_of(const struct table *table)
{
	if (has_column(table, "impact"))
		return "Old, New and Delta are cycles a pass; Impact is a share of all old cycles.";
	if (has_column(table, "ratio"))
		return "Ratio is the new period over the old.";
	if (has_column(table, "wdiff"))
		return "Wdiff is the new period less the old, each times its weight.";
	return "Delta is the change in the row's share, in percentage points.";
}

void diff_draw_totals(struct screen *screen, const struct table *table)
{
	vec_each(&table->totals, total)
		draw_total(screen, "Old ", table, total);
	vec_each(&table->meta, meta) {
		if (strcmp(meta->name, "new-total") != 0)
			continue;
		AUTO_FREE char *copy = xstrdup(meta->text);
		char *rest = copy;
		const char *samples = strsep(&rest, " "), *period = strsep(&rest, " ");
		struct table_total total = { .event = rest };
		if (rest && parse_u64(samples, &total.samples) && parse_u64(period, &total.period))
			draw_total(screen, "New ", table, &total);
	}
	screen_add_paragraph(screen, STYLE_FAINT, "", legend_of(table));
	if (has_column(table, "old_self"))
		screen_add_paragraph(screen, STYLE_FAINT, "",
				     "Each row includes all that it calls, except under Self.");
	if (has_column(table, COLUMN_EDITS))
		screen_add_paragraph(screen, STYLE_FAINT, "", SIDE_BY_SIDE_LEGEND);
}

/* An unpaired row shows as such in its numbers, but only `match` says that a pair is a guess. */
static bool has_guesses(const struct table *table)
{
	const int match = table_column(table, "match");
	for (size_t row = 0; row < table_rows(table); row++)
		if (strcmp(table_cell(table, row, match) ?: "", "ambiguous") == 0)
			return true;
	return false;
}

void diff_add_fields(struct grid *grid)
{
	const struct table *table = grid->table;
	for (const struct measure *measure = measures; measure < measures + ARRAY_SIZE(measures);
	     measure++) {
		struct grid_field *field = grid_add(grid, table_column(table, measure->column));
		if (!field)
			continue;
		field->spare = measure->spare;
		field->title = measure->title;
		if (strcmp(measure->column, "match") == 0 && !has_guesses(table))
			field->spare = SPARE_MATCH;
	}
}

static const char *text_in(const struct table *table, size_t row, const char *column)
{
	return table_cell(table, row, table_column(table, column));
}

static bool differs_from_previous(const struct table *table, size_t row, const char *column)
{
	return strcmp(text_in(table, row, column) ?: "", text_in(table, row - 1, column) ?: "") !=
	       0;
}

static bool has_few_samples(const struct table *table, size_t row)
{
	return table_number(table, row, table_column(table, "old_samples"), ENOUGH_SAMPLES) +
		       table_number(table, row, table_column(table, "new_samples"),
				    ENOUGH_SAMPLES) <
	       ENOUGH_SAMPLES;
}

struct ranked_row {
	size_t section, row; /* a section is a run of rows of one event */
	bool has_few_samples;
};

static int compare_ranks(const void *left, const void *right, void *context)
{
	(void)context;
	const struct ranked_row *a = left, *b = right;
	return COMPARE(a->section, b->section) ?: COMPARE(a->has_few_samples, b->has_few_samples) ?: COMPARE(a->row, b->row);
}

void diff_rank_for_people(struct table *table)
{
	if (!table_is_diff(table) || !has_column(table, "ratio") || !table_rows(table))
		return;
	VEC(struct ranked_row) ranking = { 0 };
	for (size_t row = 0, section = 0; row < table_rows(table); row++) {
		section += row && differs_from_previous(table, row, "event");
		vec_push(&ranking,
			 (struct ranked_row){ section, row, has_few_samples(table, row) });
	}
	vec_sort(&ranking, compare_ranks, NULL);

	const size_t width = table->columns.count;
	AUTO_FREE const char **cells =
		xmemdup(table->cells.items, table->cells.count * sizeof(*cells));
	bool moved = false;
	for (size_t row = 0; row < ranking.count; row++) {
		moved |= ranking.items[row].row != row;
		memcpy(table->cells.items + row * width, cells + ranking.items[row].row * width,
		       width * sizeof(*cells));
	}
	vec_release(&ranking);
	if (moved)
		table_note(table, "order", false,
			   "rows with fewer than %d samples, old and new together, come last",
			   ENOUGH_SAMPLES);
}

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

/* "div.c:22..25", "div.c:22" or "div.c:22..flag.h:7". */
static void add_lines(struct table *view, const char *start, const char *end)
{
	if (!start && !end) {
		table_add_text(view, NULL);
		return;
	}
	start = base_name(start ?: "?");
	end = base_name(end ?: "?");
	const char *colon = strrchr(start, ':');
	const size_t file_size = colon ? colon + 1 - start : 0;
	const size_t shared = strncmp(start, end, file_size) == 0 ? file_size : 0;
	AUTO_FREE char *text = xasprintf("%s..%s", start, end + shared);
	table_add_text(view, strcmp(start, end) == 0 ? start : text);
}

static bool is_drawn_elsewhere(const char *column)
{
	static const char *const names[] = {
		"baseline",	  "dso",       "sym",	  "start", "end",
		"start_line",	  "end_line",  "offsets", "lines", COLUMN_OLD_INSNS,
		COLUMN_NEW_INSNS, COLUMN_EDITS
	};
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcmp(column, names[i]) == 0)
			return true;
	return false;
}

/* The same rows, without the headings and the code, and with each block's two ends joined. */
static struct table *view_of_blocks(const struct table *table)
{
	struct table *view = table_new();
	VEC(int) copied = { 0 };
	for (int column = 0; column < (int)table->columns.count; column++) {
		if (is_drawn_elsewhere(table->columns.items[column].name))
			continue;
		vec_push(&copied, column);
		vec_push(&view->columns, table->columns.items[column]);
	}
	table_add_column(view, "offsets", COLUMN_TEXT, NULL);
	table_add_column(view, "lines", COLUMN_TEXT, NULL);

	for (size_t row = 0; row < table_rows(table); row++) {
		vec_each(&copied, column)
			table_add_text(view, table_cell(table, row, *column));
		AUTO_FREE char *offsets = xasprintf("%s..%s", text_in(table, row, "start") ?: "?",
						    text_in(table, row, "end") ?: "?");
		table_add_text(view, offsets);
		add_lines(view, text_in(table, row, "start_line"), text_in(table, row, "end_line"));
	}
	vec_release(&copied);
	return view;
}

static void lay_out_blocks(struct grid *grid)
{
	const struct table *view = grid->table;
	const int lines = table_column(view, "lines");
	size_t with_lines = 0;
	for (size_t row = 0; row < table_rows(view); row++)
		with_lines += table_cell(view, row, lines) != NULL;

	diff_add_fields(grid);
	struct grid_field *offsets = grid_add(grid, table_column(view, "offsets"));
	offsets->title = "Offsets";
	offsets->spare = with_lines == table_rows(view) ? SPARE_OFFSETS : 0;
	if (with_lines)
		grid_add(grid, lines)->title = "Lines";
	for (int column = 0; column < lines - 1; column++)
		grid_add(grid, column);
	for (size_t row = 0; row < table_rows(view); row++)
		grid_measure(grid, row);
	grid_fit(grid);
}

static bool starts_function(const struct table *table, size_t row)
{
	static const char *const columns[] = { "sym", "dso", "baseline" };
	for (size_t i = 0; row && i < ARRAY_SIZE(columns); i++)
		if (differs_from_previous(table, row, columns[i]))
			return true;
	return !row;
}

static void draw_function(struct screen *screen, const struct table *table, size_t row)
{
	const char *share = text_in(table, row, "baseline");
	AUTO_FREE char *weight = xasprintf("%s%% of baseline", share ?: "0");
	const char *dso = text_in(table, row, "dso") ?: "-";
	const size_t room =
		room_left(screen->look.width, screen_measure(screen, weight) + 2 * GRID_GAP, 12);
	const size_t dso_width = screen_measure(screen, dso);
	const size_t dso_room = dso_width < room / 3 ? dso_width : room / 3;

	screen_end_line(screen);
	const size_t used = screen_add_name(screen, STYLE_BOLD, text_in(table, row, "sym") ?: "-",
					    room - dso_room);
	screen_skip(screen, GRID_GAP);
	screen_add_name(screen, STYLE_FAINT, dso, room - used);
	screen_skip(screen, GRID_GAP);
	screen_add_name(screen, STYLE_PLAIN, weight, UNLIMITED_WIDTH);
	screen_end_line(screen);
}

/* By row, the lists of its "hist" line or NULL. The caller frees the array. */
static const char **index_histograms(const struct table *table)
{
	const char **lists = xcalloc(table_rows(table) + 1, sizeof(*lists));
	vec_each(&table->meta, meta) {
		char *rest;
		const uint64_t row = strtoull(meta->text, &rest, 10);
		if (strcmp(meta->name, "hist") == 0 && *rest == ' ' && row < table_rows(table))
			lists[row] = rest + 1;
	}
	return lists;
}

/* The lists add up to the counts, unless a script has moved rows from under their numbers. */
static bool suits_row(const struct table *table, size_t row, const char *lists)
{
	static const char *const counts[] = { "old_count", "new_count" };
	for (size_t side = 0; side < ARRAY_SIZE(counts); side++) {
		double sum = 0;
		for (; *lists && *lists != ' '; lists++)
			sum += *lists == ':' ? (double)strtoull(lists + 1, NULL, 10) : 0;
		lists += *lists == ' ';
		if (sum != table_number(table, row, table_column(table, counts[side]), sum))
			return false;
	}
	return true;
}

/* A block has changed if its cycles surely have, or its code, or if it has no partner. */
static bool has_changed(const struct table *table, size_t row)
{
	const double delta = table_number(table, row, table_column(table, "delta"), INFINITY);
	const double margin = table_number(table, row, table_column(table, "ci95"), DBL_MAX);
	return fabs(delta) > margin || edits_change_code(text_in(table, row, COLUMN_EDITS));
}

static void draw_code(struct screen *screen, const struct table *table, size_t row)
{
	const char *old = text_in(table, row, COLUMN_OLD_INSNS),
		   *new = text_in(table, row, COLUMN_NEW_INSNS);
	if ((!old && !new) || !has_changed(table, row))
		return;
	side_by_side_draw(screen, CODE_INDENT, old, new, text_in(table, row, COLUMN_EDITS));
	if (row + 1 < table_rows(table) && !starts_function(table, row + 1))
		screen_end_line(screen);
}

bool diff_draw_blocks(struct screen *screen, const struct table *table, bool histograms,
		      struct error *err)
{
	AUTO(table) *view = view_of_blocks(table);
	AUTO_GRID grid = { .table = view, .screen = screen, .indent = BLOCK_INDENT };
	lay_out_blocks(&grid);
	AUTO_FREE const char **lists = index_histograms(table);

	grid_draw_titles(&grid);
	for (size_t row = 0; row < table_rows(table); row++) {
		if (starts_function(table, row))
			draw_function(screen, table, row);
		grid_draw_row(&grid, row);
		if (histograms && lists[row] &&
		    !(suits_row(table, row, lists[row]) &&
		      histogram_draw(screen, HISTOGRAM_INDENT, lists[row])))
			return fail(err,
				    "the histogram of row %zu does not fit that row; --hist needs "
				    "the rows as pd-blockdiff wrote them, none moved or removed",
				    row);
		draw_code(screen, table, row);
		if (!output_drain(screen->out, err))
			return false;
	}
	return true;
}
