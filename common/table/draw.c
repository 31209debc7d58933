#include "common/table/draw.h"

#include "common/table/annotation.h"
#include "common/table/bars.h"
#include "common/table/chosen_columns.h"
#include "common/table/diff.h"
#include "common/table/nesting.h"
#include "common/table/peek.h"
#include "common/table/tree.h"

struct drawing {
	const struct table *table;
	struct screen *screen;
	struct tree_painter *trees; /* NULL if the table has none */
	int depth; /* NO_COLUMN likewise */
	struct bars *bars; /* NULL unless the rows are in key order */
	int event; /* NO_COLUMN unless each event has a section of its own */
	struct nesting nesting;
	const char *lead; /* the event of the rows, if others are beside it; or NULL */
};

static const char *meaning_of_numbers(const struct table *table, const char *layout)
{
	const int value = tree_value_column(table);
	if (value != NO_COLUMN)
		return value == table_column(table, "period") ? "numbers are periods"
							      : "numbers are samples";
	return strstr(layout, "fractal") ? "percentages are of the parent"
					 : "percentages are of the event's total";
}

static void draw_tree_legend(struct screen *screen, const struct table *table, const char *layout)
{
	AUTO_FREE char *text = xasprintf(
		"%s, %s first; %s", strstr(layout, "flat") ? "whole chains" : "trees",
		strstr(layout, "callee") ? "callee" : "caller", meaning_of_numbers(table, layout));
	screen_add_paragraph(screen, STYLE_FAINT, "Call graph: ", text);
}

static void draw_totals(struct screen *screen, const struct table *table)
{
	vec_each(&table->totals, total)
		draw_total(screen, "", table, total);
}

static void draw_head(struct screen *screen, const struct table *table)
{
	const bool is_diff = table_is_diff(table);
	(is_diff ? diff_draw_totals : draw_totals)(screen, table);
	vec_each(&table->meta, meta)
		if (!strcmp(meta->name, "origin"))
			screen_add_paragraph(screen, STYLE_FAINT, "From ", meta->text);
	const char *layout =
		table_has_trees(table) ? remark_named(&table->meta, "call-graph") : NULL;
	if (layout)
		draw_tree_legend(screen, table, layout);
	if (remark_named(&table->meta, "group"))
		screen_add_paragraph(screen, STYLE_FAINT,
				     layout ? "Order and trees: by " : "Order: by ",
				     remark_named(&table->meta, "group"));
	if (table_is_in_key_order(table))
		bars_draw_legend(table, screen);
	vec_each(&table->notes, note)
		screen_add_paragraph(screen, STYLE_YELLOW, "Note: ", note->text);
	if (table->totals.count || remark_named(&table->meta, "origin") || table->notes.count ||
	    layout || is_diff)
		screen_end_line(screen);
}

static size_t end_of_section(const struct drawing *drawing, size_t first)
{
	const struct table *table = drawing->table;
	const size_t rows = table_rows(table);
	size_t end = first + 1;
	while (end < rows && table_cells_agree(table, first, end, drawing->event))
		end++;
	return end;
}

/* Events get sections if their rows lie together, their totals are known, and `event` is not the
 * only thing that tells rows apart. Otherwise it is a column like any other. */
static bool suits_sections(const struct drawing *drawing)
{
	const struct table *table = drawing->table;
	const int first_key = table_column(table, table_is_diff(table) ? "match" : "period") + 1;
	if (drawing->event <= first_key)
		return false;
	AUTO_FREE bool *seen = xcalloc(table->totals.count + 1, sizeof(*seen));
	for (size_t row = 0; row < table_rows(table); row = end_of_section(drawing, row)) {
		const char *event = table_cell(table, row, drawing->event);
		const struct table_total *total = event ? table_total(table, event) : NULL;
		if (!total || seen[total - table->totals.items])
			return false;
		seen[total - table->totals.items] = true;
	}
	return true;
}

static bool is_key_row(const struct drawing *drawing, size_t row)
{
	return table_depth(drawing->table, row, drawing->depth) == 0;
}

/* Whether a heading, the nesting or the trees show the column. */
static bool is_drawn_elsewhere(const struct drawing *drawing, int column)
{
	static const char *const of_nodes[] = { "depth", "frame", "cycles", "predicted",
						"iterations" };
	for (size_t i = 0; drawing->trees && i < ARRAY_SIZE(of_nodes); i++)
		if (strcmp(drawing->table->columns.items[column].name, of_nodes[i]) == 0)
			return true;
	return nesting_shows(&drawing->nesting, column) ||
	       (column == drawing->event && drawing->table->totals.count > 1);
}

static bool adds_nothing(const struct drawing *drawing, int column)
{
	const struct table *table = drawing->table;
	const struct column *type = &table->columns.items[column];
	/* Every branch weighs 1, so their period is their count again. */
	if (column_is_called(type, "period"))
		return table_column(table, "branches") != NO_COLUMN &&
		       table_column(table, "overhead") != NO_COLUMN;
	if (column_is_called(type, "children_period"))
		return table_column(table, "children") != NO_COLUMN;
	return column == drawing->event || annotation_only_draws_with(table, type->name);
}

/* In a profile the numbers come first, which leaves the end of the line to the longest names.
 * Any other table keeps its own order. */
static void list_usual_columns(const struct table *table, struct column_list *list)
{
	static const char *const leading[] = { "children", "overhead", "samples",     "branches",
					       "period",   "cycles",   "mispredicted" };
	const bool is_profile = table_column(table, "overhead") != NO_COLUMN;
	list->all.count = 0;
	for (size_t i = 0; is_profile && i < ARRAY_SIZE(leading); i++)
		column_list_add(list, table, leading[i]);
	for (int column = 0; column < (int)table->columns.count; column++)
		vec_push(&list->all, column);
}

/* With events side by side, each weight has its event under the title of its kind. */
static void add_subtitle(const struct drawing *drawing, struct grid_field *field)
{
	const char *name = field->type->name, *colon = strchrnul(name, ':');
	AUTO_FREE char *kind = xstrndup(name, colon - name);
	const int column = table_column(drawing->table, kind);
	if (column == NO_COLUMN || field->type->kind < COLUMN_AMOUNT)
		return;
	field->title = field->title ?: standard_title(&drawing->table->columns.items[column]);
	field->subtitle = *colon ? colon + 1 : drawing->lead;
}

static void choose_fields(const struct drawing *drawing, struct grid *grid)
{
	const struct table *table = drawing->table;
	AUTO_COLUMNS list = { 0 };
	const bool are_chosen = table_chosen_columns(table, &list);
	const bool is_profile = table_column(table, "overhead") != NO_COLUMN;
	if (!are_chosen)
		list_usual_columns(table, &list);
	if (!are_chosen && table_is_diff(table))
		diff_add_fields(grid);
	vec_each(&list.all, column) {
		if (is_drawn_elsewhere(drawing, *column) ||
		    (!are_chosen && adds_nothing(drawing, *column)))
			continue;
		struct grid_field *field = grid_add(grid, *column);
		if (!field || !is_profile)
			continue;
		if (column_is_called(field->type, "overhead") &&
		    table_column(table, "children") != NO_COLUMN)
			field->title = "Self";
		if (!are_chosen && column_is_called(field->type, "period"))
			field->spare = drawing->lead ? 2 : 1;
		if (!are_chosen && drawing->lead && column_is_called(field->type, "samples"))
			field->spare = 1;
		if (drawing->lead)
			add_subtitle(drawing, field);
	}
}

static void draw_key_row(const struct drawing *drawing, const struct grid *grid, size_t row,
			 bool spaced)
{
	if (drawing->nesting.level != NO_COLUMN)
		nesting_draw_row(&drawing->nesting, grid, row);
	else if (drawing->bars)
		bars_draw_row(drawing->bars, grid, row, spaced);
	else
		grid_draw_row(grid, row);
}

static bool draw_rows(const struct drawing *drawing, const struct grid *grid, size_t row,
		      size_t end, struct error *err)
{
	for (bool spaced = false; row < end;) {
		if (is_key_row(drawing, row))
			draw_key_row(drawing, grid, row++, spaced);
		const size_t first_node = row;
		while (row < end && !is_key_row(drawing, row))
			row++;
		spaced = row > first_node;
		if (spaced) {
			if (!tree_draw(drawing->trees, first_node, row, err))
				return false;
			if (row < end)
				screen_end_line(drawing->screen);
		}
		if (!output_drain(drawing->screen->out, err))
			return false;
	}
	return true;
}

static bool draw_section(const struct drawing *drawing, size_t first, size_t end, struct error *err)
{
	AUTO_GRID grid = { .table = drawing->table, .screen = drawing->screen };
	const bool is_nested = drawing->nesting.level != NO_COLUMN;
	grid.kept_free = is_nested	 ? NESTING_WIDTH
			 : drawing->bars ? bars_least_width(drawing->bars)
					 : 0;
	choose_fields(drawing, &grid);
	for (size_t row = first; row < end; row++)
		if (is_key_row(drawing, row))
			grid_measure(&grid, row);
	grid_fit(&grid);
	if (is_nested)
		nesting_draw_titles(&drawing->nesting, &grid);
	else
		grid_draw_titles(&grid);
	return draw_rows(drawing, &grid, first, end, err);
}

static bool draw_sections(struct screen *screen, const struct table *table, struct error *err)
{
	AUTO(tree_painter) *trees = table_has_trees(table) ? tree_painter_new(table, screen) : NULL;
	AUTO(bars) *bars = table_is_in_key_order(table) ? bars_new(table, screen) : NULL;
	struct drawing drawing = {
		.table = table,
		.screen = screen,
		.trees = trees,
		.bars = bars,
		.depth = trees ? table_column(table, "depth") : NO_COLUMN,
		.event = table_column(table, "event"),
		.nesting = nesting_of(table),
		.lead = remark_named(&table->meta, "group"),
	};
	if (!suits_sections(&drawing))
		drawing.event = NO_COLUMN;
	if (!table_rows(table))
		return draw_section(&drawing, 0, 0, err);

	for (size_t first = 0, end; first < table_rows(table); first = end) {
		end = end_of_section(&drawing, first);
		if (first)
			screen_end_line(screen);
		if (drawing.event != NO_COLUMN && table->totals.count > 1 && !drawing.lead)
			screen_add_paragraph(screen, STYLE_BOLD, "Event ",
					     table_cell(table, first, drawing.event));
		if (!draw_section(&drawing, first, end, err))
			return false;
	}
	return true;
}

bool table_draw(const struct table *table, struct look look, bool histograms, struct output *out,
		struct error *err)
{
	__attribute__((cleanup(screen_release))) struct screen screen = {
		.look = look,
		.out = out,
		.text = output_buffer(out),
	};
	draw_head(&screen, table);
	if (remark_named(&table->meta, META_FIELDS))
		return draw_sections(&screen, table, err);
	if (table_is_block_diff(table))
		return diff_draw_blocks(&screen, table, histograms, err);
	AUTO_GROUPS groups = { 0 };
	if (peek_find_groups(table, &groups))
		return peek_draw(&screen, table, &groups, err);
	if (annotation_find_groups(table, &groups))
		return annotation_draw(&screen, table, &groups, err);
	return draw_sections(&screen, table, err);
}
