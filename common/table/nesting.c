#include "common/table/nesting.h"

#define INDENT 2
#define LEAST_NAME_WIDTH 12

size_t nesting_level(const struct nesting *nesting, const struct table *table, size_t row)
{
	return table_depth(table, row, nesting->level);
}

/* Each row must share all but its last key with the one before, as a child or a later sibling. */
static bool is_whole(const struct nesting *nesting, const struct table *table)
{
	const int event = nesting->first_key + nesting->key_count;
	const int depth = table_has_trees(table) ? table_column(table, "depth") : NO_COLUMN;
	size_t above = 0, level_above = 0;
	for (size_t row = 0; row < table_rows(table); row++) {
		if (table_depth(table, row, depth))
			continue;
		const size_t level = nesting_level(nesting, table, row);
		if (!level || level > level_above + 1 || level > (size_t)nesting->key_count ||
		    (level > 1 && !table_cells_agree(table, above, row, event)))
			return false;
		for (int key = 0; key + 1 < (int)level; key++)
			if (!table_cells_agree(table, above, row, nesting->first_key + key))
				return false;
		above = row;
		level_above = level;
	}
	return true;
}

struct nesting nesting_of(const struct table *table)
{
	const int period = table_column(table, "period"), event = table_column(table, "event");
	const struct nesting nesting = { table_column(table, "level"), period + 1,
					 event - period - 1 };
	const bool is_nested = remark_named(&table->meta, "hierarchy") && period != NO_COLUMN &&
			       nesting.level != NO_COLUMN && nesting.key_count > 0 &&
			       is_whole(&nesting, table);
	return is_nested ? nesting : (struct nesting){ .level = NO_COLUMN };
}

bool nesting_shows(const struct nesting *nesting, int column)
{
	return column == nesting->level ||
	       (column >= nesting->first_key && column < nesting->first_key + nesting->key_count);
}

static void end_with(const struct grid *grid, enum style style, size_t indent, const char *text)
{
	struct screen *screen = grid->screen;
	const size_t used = grid_width(grid) + GRID_GAP + indent;
	screen_skip(screen, indent);
	screen_add_name(screen, style, text, room_left(screen->look.width, used, LEAST_NAME_WIDTH));
	screen_end_line(screen);
}

void nesting_draw_titles(const struct nesting *nesting, struct grid *grid)
{
	AUTO_BUFFER titles = { 0 };
	for (int key = 0; key < nesting->key_count; key++) {
		AUTO_BUFFER room = { 0 };
		const struct column *column = &grid->table->columns.items[nesting->first_key + key];
		buffer_printf(&titles, "%s%s", key ? " / " : "", column_title(column, &room));
	}
	grid_draw_title_cells(grid);
	end_with(grid, STYLE_BOLD, 0, buffer_text(&titles));
}

void nesting_draw_row(const struct nesting *nesting, const struct grid *grid, size_t row)
{
	const int key = (int)nesting_level(nesting, grid->table, row) - 1;
	grid_draw_cells(grid, row);
	end_with(grid, STYLE_PLAIN, (size_t)key * INDENT,
		 table_cell(grid->table, row, nesting->first_key + key) ?: "-");
}
