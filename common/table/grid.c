#include "common/table/grid.h"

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
}

struct grid_field *grid_add(struct grid *grid, int column)
{
	if (column == NO_COLUMN)
		return NULL;
	vec_each(&grid->fields, field)
		if (field->column == column)
			return NULL;
	const char *name = grid->table->columns.items[column];
	const struct grid_field added = {
		.column = column,
		.traits = column_traits(grid->table, column),
		.minor = strcmp(name, "comm") == 0 || strncmp(name, "dso", strlen("dso")) == 0,
	};
	vec_push(&grid->fields, added);
	return &grid->fields.items[grid->fields.count - 1];
}

static bool is_text(const struct grid_field *field)
{
	return field->traits.kind == COLUMN_TEXT;
}

static bool is_zero(const char *number)
{
	return !number[strspn(number, "+-0.")];
}

/* A cell, and the one-column signs that go round it. */
struct dressed {
	const char *before, *text, *after;
};

static struct dressed dress(const struct grid *grid, const struct grid_field *field, size_t row)
{
	const char *text = table_cell(grid->table, row, field->column);
	struct dressed cell = { "", text ?: "-", "" };
	if (!text || is_text(field) || !is_plain_number(text))
		return cell;
	if (field->margin)
		cell.before = screen_glyph(grid->screen, "±", "~");
	else if (field->signed_change && *text != '-' && *text != '+' && !is_zero(text))
		cell.before = "+";
	if (field->traits.kind != COLUMN_NUMBER)
		cell.after = "%";
	return cell;
}

static size_t dressed_width(const struct grid *grid, struct dressed cell)
{
	return !!*cell.before + screen_measure(grid->screen, cell.text) + !!*cell.after;
}

void grid_measure(struct grid *grid, size_t row)
{
	vec_each(&grid->fields, field) {
		const size_t width = dressed_width(grid, dress(grid, field, row));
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
		else
			buffer_printf(&grid->left_out, "%s%s", grid->left_out.size ? ", " : "",
				      field->traits.title);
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
		const size_t width = screen_measure(grid->screen, field->traits.title);
		if (width > field->width)
			field->width = width;
	}
	const size_t screen_width = grid->screen->look.width;
	if (screen_width == UNLIMITED_WIDTH) {
		vec_each(&grid->fields, field)
			if (field->width > WIDEST_PADDING)
				field->width = WIDEST_PADDING;
		return;
	}
	while (line_width(grid, COMFORTABLE_WIDTH) > screen_width && drop_spare_fields(grid))
		continue;
	make_minor_fields_spare(grid);
	while (line_width(grid, LEGIBLE_WIDTH) > screen_width && drop_spare_fields(grid))
		continue;
	squeeze(grid, screen_width);
}

static void draw_cell(const struct grid *grid, const struct grid_field *field, enum ink ink,
		      struct dressed cell)
{
	struct screen *screen = grid->screen;
	if (is_text(field)) {
		const bool unlimited = screen->look.width == UNLIMITED_WIDTH;
		const size_t width = screen_add_name(screen, ink, cell.text,
						     unlimited ? UNLIMITED_WIDTH : field->width);
		screen_skip(screen, room_left(field->width, width, 0));
	} else {
		screen_skip(screen, room_left(field->width, dressed_width(grid, cell), 0));
		screen_add(screen, ink, cell.before);
		screen_add_name(screen, ink, cell.text, UNLIMITED_WIDTH);
		screen_add(screen, ink, cell.after);
	}
	screen_skip(screen, GRID_GAP);
}

void grid_draw_titles(const struct grid *grid)
{
	if (grid->left_out.size) {
		AUTO_FREE char *titles = xasprintf("%.*s (too narrow a window)",
						   (int)grid->left_out.size, grid->left_out.bytes);
		screen_add_paragraph(grid->screen, INK_FAINT, "Left out: ", titles);
	}
	screen_skip(grid->screen, grid->indent);
	vec_each(&grid->fields, field)
		draw_cell(grid, field, INK_BOLD, (struct dressed){ "", field->traits.title, "" });
	screen_end_line(grid->screen);
}

void draw_total(struct screen *screen, const char *label, const struct table *table,
		const struct table_total *total)
{
	AUTO_BUFFER text = { 0 };
	describe_total(&text, table, total);
	screen_add_paragraph(screen, INK_BOLD, label, buffer_text(&text));
}

enum ink ink_of_share(const char *percentage)
{
	const size_t whole_digits = strspn(percentage, "0123456789");
	if (whole_digits != 1)
		return whole_digits ? INK_RED : INK_PLAIN;
	if (percentage[0] >= '5')
		return INK_RED;
	const bool over_half = percentage[1] == '.' && percentage[2] >= '5';
	return percentage[0] > '0' || over_half ? INK_GREEN : INK_PLAIN;
}

static enum ink ink_of_cell(const struct grid *grid, const struct grid_field *field, size_t row)
{
	const char *text = table_cell(grid->table, row, field->column);
	if (!text || field->margin)
		return INK_FAINT;
	if (!field->signed_change)
		return field->traits.kind == COLUMN_SHARE ? ink_of_share(text) : INK_PLAIN;
	if (is_zero(text) || (grid->is_significant && !grid->is_significant(grid->table, row)))
		return INK_PLAIN;
	return *text == '-' ? INK_GREEN : INK_RED;
}

void grid_draw_row(const struct grid *grid, size_t row)
{
	screen_skip(grid->screen, grid->indent);
	vec_each(&grid->fields, field)
		draw_cell(grid, field, ink_of_cell(grid, field, row), dress(grid, field, row));
	screen_end_line(grid->screen);
}
