#include "common/table/peek.h"

#define NAME_INDENT 2
#define LEAST_NAME_WIDTH 12
/* The numbers give way before a name has less room than this. */
#define GOOD_NAME_WIDTH 36

/* The keys lie between `period` and `relation`. */
struct peek_columns {
	int overhead, first_key, relation, frame, event;
};

static struct peek_columns columns_of(const struct table *table)
{
	return (struct peek_columns){
		.overhead = table_column(table, "overhead"),
		.first_key = table_column(table, "period") + 1,
		.relation = table_column(table, "relation"),
		.frame = table_column(table, "frame"),
		.event = table_column(table, "event"),
	};
}

bool table_is_peek(const struct table *table)
{
	const struct peek_columns columns = columns_of(table);
	return columns.overhead != NO_COLUMN && columns.first_key &&
	       columns.relation != NO_COLUMN && columns.frame != NO_COLUMN;
}

static bool has_relation(const struct table *table, const struct peek_columns *columns, size_t row,
			 const char *relation)
{
	return row < table_rows(table) &&
	       !strcmp(table_cell(table, row, columns->relation) ?: "", relation);
}

static bool keys_agree(const struct table *table, const struct peek_columns *columns,
		       struct row_group group)
{
	for (size_t row = group.first; row < group.end; row++)
		for (int column = columns->first_key; column < columns->relation; column++)
			if (!table_cells_agree(table, row, group.lead, column))
				return false;
	return true;
}

bool peek_find_groups(const struct table *table, struct row_groups *groups)
{
	const struct peek_columns columns = columns_of(table);
	for (size_t row = 0, rows = table_is_peek(table) ? table_rows(table) : 0; row < rows;) {
		struct row_group group = { .first = row };
		while (has_relation(table, &columns, row, "caller"))
			row++;
		group.lead = row++;
		while (has_relation(table, &columns, row, "callee"))
			row++;
		group.end = row;
		if (!has_relation(table, &columns, group.lead, "self") ||
		    !keys_agree(table, &columns, group)) {
			row_groups_release(groups);
			break;
		}
		group.share = table_number(table, group.lead, columns.overhead, 0);
		vec_push(&groups->all, group);
	}
	return groups->all.count;
}

static void draw_neighbour(const struct grid *grid, const char *word, const char *name, size_t room)
{
	screen_skip(grid->screen, NAME_INDENT);
	screen_add(grid->screen, STYLE_FAINT, word);
	screen_add_name(grid->screen, STYLE_PLAIN, name,
			room_left(room, NAME_INDENT + strlen(word), LEAST_NAME_WIDTH));
}

/* Its name, and then the keys that tell it from other groups of that name. */
static void draw_function(const struct grid *grid, const struct peek_columns *columns, size_t row,
			  size_t room)
{
	const struct table *table = grid->table;
	AUTO_BUFFER keys = { 0 };
	for (int column = columns->first_key; column < columns->relation; column++) {
		const char *name = table->columns.items[column].name;
		const char *value = table_cell(table, row, column);
		if (column != columns->event &&
		    strcmp(value ?: "", table_cell(table, row, columns->frame) ?: ""))
			buffer_printf(&keys, "  %s=%s", name, value ?: "-");
	}
	const size_t keys_width = screen_measure(grid->screen, buffer_text(&keys));
	const size_t used = screen_add_name(grid->screen, STYLE_BOLD,
					    table_cell(table, row, columns->frame) ?: "-",
					    room_left(room, keys_width, room * 2 / 3));
	screen_add_start(grid->screen, STYLE_FAINT, buffer_text(&keys), room - used);
}

static void draw_group(const struct grid *grid, const struct peek_columns *columns,
		       const struct row_group *group)
{
	const size_t room =
		room_left(grid->screen->look.width, grid_width(grid) + GRID_GAP, LEAST_NAME_WIDTH);
	for (size_t row = group->first; row < group->end; row++) {
		grid_draw_cells(grid, row);
		if (row == group->lead)
			draw_function(grid, columns, row, room);
		else
			draw_neighbour(grid, row < group->lead ? "from " : "calls ",
				       table_cell(grid->table, row, columns->frame) ?: "-", room);
		screen_end_line(grid->screen);
	}
}

bool peek_draw(struct screen *screen, const struct table *table, const struct row_groups *groups,
	       struct error *err)
{
	const struct peek_columns columns = columns_of(table);
	AUTO_GRID grid = {
		.table = table, .screen = screen, .sparse = true, .kept_free = GOOD_NAME_WIDTH
	};
	grid_add_named(&grid, "overhead", "Total", 0);
	grid_add_named(&grid, "self", "Self", 1);
	grid_add_named(&grid, "samples", NULL, 2);
	grid_add_named(&grid, "period", NULL, 3);
	for (size_t row = 0; row < table_rows(table); row++)
		grid_measure(&grid, row);
	grid_fit(&grid);

	vec_each(&groups->all, group) {
		const bool is_first = group == groups->all.items;
		if (!is_first)
			screen_end_line(screen);
		if (is_first ||
		    !table_cells_agree(table, group[-1].lead, group->lead, columns.event)) {
			const char *event = table_cell(table, group->lead, columns.event);
			if (event && table->totals.count > 1)
				screen_add_paragraph(screen, STYLE_BOLD, "Event ", event);
			grid_draw_title_cells(&grid);
			screen_add(screen, STYLE_BOLD, "Function");
			screen_end_line(screen);
		}
		draw_group(&grid, &columns, group);
		if (!output_drain(screen->out, err))
			return false;
	}
	return true;
}
