#include "common/table/grid.h"
#include "common/base/text.h"

/* Text is not squeezed below the first of these while there is a field to spare, nor below the
 * second while there is a minor field, nor ever below the third. */
#define COMFORTABLE_WIDTH 28
#define LEGIBLE_WIDTH 12
#define LEAST_WIDTH 6
/* Beyond the width of [kernel.kallsyms], a minor field gets half the room that the others do. */
#define MINOR_WIDTH 17
/* On an unlimited screen, one long name must not push the next column away in every row. */
#define WIDEST_PADDING 100

void grid_release(struct grid *grid)
{
	vec_release(&grid->fields);
	buffer_release(&grid->left_out);
	buffer_release(&grid->title);
}

struct grid_field *grid_add(struct grid *grid, int column)
{
	if (column == NO_COLUMN)
		return NULL;
	vec_each(&grid->fields, field)
		if (field->column == column)
			return NULL;
	const char *name = grid->table->columns.items[column].name;
	const struct grid_field added = {
		.column = column,
		.type = &grid->table->columns.items[column],
		.minor = strcmp(name, "comm") == 0 || strncmp(name, "dso", strlen("dso")) == 0,
	};
	vec_push(&grid->fields, added);
	return &grid->fields.items[grid->fields.count - 1];
}

struct grid_field *grid_add_named(struct grid *grid, const char *name, const char *title,
				  unsigned spare)
{
	struct grid_field *field = grid_add(grid, table_column(grid->table, name));
	if (field) {
		field->title = title;
		field->spare = spare;
	}
	return field;
}

static bool is_text(const struct grid_field *field)
{
	return field->type->kind == COLUMN_TEXT;
}

static const char *title_of(struct grid *grid, const struct grid_field *field)
{
	grid->title.size = 0;
	return field->title ?: column_title(field->type, &grid->title);
}

static bool is_zero(const char *number)
{
	return !number[strspn(number, "+-0.")];
}

/* A cell, and the one-column signs that go round it. */
struct signed_cell {
	const char *before, *text, *after;
};

static struct signed_cell add_signs(const struct grid *grid, const struct grid_field *field,
				    size_t row)
{
	const char *text = table_cell(grid->table, row, field->column);
	if (grid->sparse && (!text || (field->hides_zero && is_zero(text))))
		return (struct signed_cell){ "", "", "" };
	struct signed_cell cell = { "", text ?: "-", "" };
	if (!text || is_text(field) || !is_plain_number(text))
		return cell;
	if (field->type->kind == COLUMN_MARGIN)
		cell.before = screen_glyph(grid->screen, "±", "~");
	else if (field->type->kind == COLUMN_CHANGE && *text != '-' && *text != '+' &&
		 !is_zero(text))
		cell.before = "+";
	if (field->type->unit && !strcmp(field->type->unit, "%"))
		cell.after = "%";
	return cell;
}

static size_t signed_width(const struct grid *grid, struct signed_cell cell)
{
	return !!*cell.before + screen_measure(grid->screen, cell.text) + !!*cell.after;
}

void grid_measure(struct grid *grid, size_t row)
{
	vec_each(&grid->fields, field) {
		const size_t width = signed_width(grid, add_signs(grid, field, row));
		if (width > field->width)
			field->width = width;
	}
}

static size_t capped_width(const struct grid_field *field, size_t cap)
{
	if (field->minor && cap > MINOR_WIDTH)
		cap = cap / 2 > MINOR_WIDTH ? cap / 2 : MINOR_WIDTH;
	return is_text(field) && field->width > cap ? cap : field->width;
}

/* The width of a line if no text field is wider than `cap`. */
static size_t line_width(const struct grid *grid, size_t cap)
{
	size_t width = grid->indent;
	vec_each(&grid->fields, field)
		width += capped_width(field, cap) + GRID_GAP;
	return grid->fields.count ? width - GRID_GAP : width;
}

size_t grid_width(const struct grid *grid)
{
	return line_width(grid, SIZE_MAX);
}

static bool drop_spare_fields(struct grid *grid)
{
	unsigned worst = 0;
	vec_each(&grid->fields, field)
		worst = field->spare > worst ? field->spare : worst;
	if (!worst)
		return false;
	size_t kept = 0;
	vec_each(&grid->fields, field) {
		if (field->spare != worst)
			grid->fields.items[kept++] = *field;
		else if (!field->subtitle || !strchr(field->type->name, ':'))
			buffer_printf(&grid->left_out, "%s%s", grid->left_out.size ? ", " : "",
				      title_of(grid, field));
	}
	grid->fields.count = kept;
	return true;
}

/* The command goes before the binaries. Without a name beside them, they are not minor. */
static void make_minor_fields_spare(struct grid *grid)
{
	bool has_major = false;
	vec_each(&grid->fields, field)
		has_major |= is_text(field) && !field->minor;
	vec_each(&grid->fields, field)
		if (has_major && field->minor)
			field->spare = field->column == table_column(grid->table, "comm") ? 2 : 1;
}

/* Takes the room from the widest text fields, so that short ones stay whole. */
static void squeeze(struct grid *grid, size_t screen_width)
{
	size_t cap = LEAST_WIDTH;
	for (size_t step = UNLIMITED_WIDTH; step; step /= 2)
		if (line_width(grid, cap + step) <= screen_width)
			cap += step;
	vec_each(&grid->fields, field)
		field->width = capped_width(field, cap);
}

void grid_fit(struct grid *grid)
{
	vec_each(&grid->fields, field) {
		const size_t title = screen_measure(grid->screen, title_of(grid, field));
		const size_t subtitle = screen_measure(grid->screen, field->subtitle ?: "");
		const size_t width = title > subtitle ? title : subtitle;
		if (width > field->width)
			field->width = width;
	}
	if (grid->screen->look.width == UNLIMITED_WIDTH) {
		vec_each(&grid->fields, field)
			if (field->width > WIDEST_PADDING)
				field->width = WIDEST_PADDING;
		return;
	}
	const size_t screen_width = room_left(grid->screen->look.width, grid->kept_free, 0);
	while (line_width(grid, COMFORTABLE_WIDTH) > screen_width && drop_spare_fields(grid))
		continue;
	make_minor_fields_spare(grid);
	while (line_width(grid, LEGIBLE_WIDTH) > screen_width && drop_spare_fields(grid))
		continue;
	squeeze(grid, screen_width);
}

static void draw_cell(const struct grid *grid, const struct grid_field *field, enum style style,
		      struct signed_cell cell)
{
	struct screen *screen = grid->screen;
	if (is_text(field)) {
		const bool unlimited = screen->look.width == UNLIMITED_WIDTH;
		const size_t width = screen_add_name(screen, style, cell.text,
						     unlimited ? UNLIMITED_WIDTH : field->width);
		screen_skip(screen, room_left(field->width, width, 0));
	} else {
		screen_skip(screen, room_left(field->width, signed_width(grid, cell), 0));
		screen_add(screen, style, cell.before);
		screen_add_name(screen, style, cell.text, UNLIMITED_WIDTH);
		screen_add(screen, style, cell.after);
	}
	screen_skip(screen, GRID_GAP);
}

/* A title without a subtitle stands in the lower line. */
static void draw_title_line(struct grid *grid, bool is_upper)
{
	screen_skip(grid->screen, grid->indent);
	vec_each(&grid->fields, field) {
		const char *title = title_of(grid, field);
		const char *text = is_upper ? (field->subtitle ? title : "") : field->subtitle ?: title;
		draw_cell(grid, field, STYLE_BOLD, (struct signed_cell){ "", text, "" });
	}
}

void grid_draw_title_cells(struct grid *grid)
{
	if (grid->left_out.size) {
		AUTO_FREE char *titles = xasprintf("%.*s (too narrow a window)",
						   (int)grid->left_out.size, grid->left_out.bytes);
		screen_add_paragraph(grid->screen, STYLE_FAINT, "Left out: ", titles);
	}
	bool has_two_lines = false;
	vec_each(&grid->fields, field)
		has_two_lines |= field->subtitle != NULL;
	if (has_two_lines) {
		draw_title_line(grid, true);
		screen_end_line(grid->screen);
	}
	draw_title_line(grid, false);
}

void grid_draw_titles(struct grid *grid)
{
	grid_draw_title_cells(grid);
	screen_end_line(grid->screen);
}

void draw_total(struct screen *screen, const char *lead, const struct table *table,
		const struct table_total *total)
{
	AUTO_BUFFER text = { 0 };
	describe_total(&text, table, total);
	screen_add_paragraph(screen, STYLE_BOLD, lead, buffer_text(&text));
}

enum style style_of_share(const char *percentage)
{
	const size_t whole_digits = strspn(percentage, "0123456789");
	if (whole_digits != 1)
		return whole_digits ? STYLE_RED : STYLE_PLAIN;
	if (percentage[0] >= '5')
		return STYLE_RED;
	const bool over_half = percentage[1] == '.' && percentage[2] >= '5';
	return percentage[0] > '0' || over_half ? STYLE_GREEN : STYLE_PLAIN;
}

/* A change inside its interval may be noise, and one without an interval cannot be told from it.
 * A table's margin belongs to the change just before it. */
static bool is_significant(const struct table *table, size_t row)
{
	for (int column = 1; column < (int)table->columns.count; column++)
		if (table->columns.items[column].kind == COLUMN_MARGIN)
			return __builtin_fabs(table_number(table, row, column - 1, 0)) >
			       table_number(table, row, column, __builtin_inf());
	return true;
}

static enum style style_of_cell(const struct grid *grid, const struct grid_field *field, size_t row)
{
	const char *text = table_cell(grid->table, row, field->column);
	if (!text || field->type->kind == COLUMN_MARGIN)
		return STYLE_FAINT;
	if (field->type->kind != COLUMN_CHANGE)
		return field->type->kind == COLUMN_SHARE ? style_of_share(text) : STYLE_PLAIN;
	if (is_zero(text) || !is_significant(grid->table, row))
		return STYLE_PLAIN;
	return *text == '-' ? STYLE_GREEN : STYLE_RED;
}

void grid_draw_cells(const struct grid *grid, size_t row)
{
	screen_skip(grid->screen, grid->indent);
	vec_each(&grid->fields, field)
		draw_cell(grid, field, style_of_cell(grid, field, row),
			  add_signs(grid, field, row));
}

void grid_draw_row(const struct grid *grid, size_t row)
{
	grid_draw_cells(grid, row);
	screen_end_line(grid->screen);
}
