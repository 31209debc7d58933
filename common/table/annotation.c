#include "common/table/annotation.h"

#include "common/base/short_names.h"
#include "common/base/text.h"
#include "common/table/annotation_lines.h"

/* The lesser numbers give way before the code and its gutter have less room than this. */
#define GOOD_CODE_WIDTH 36
#define LEAST_CODE_WIDTH 8
/* A lane of arrows takes one column for so many that the code has. */
#define COLUMNS_FOR_A_LANE 8

bool table_is_annotation(const struct table *table)
{
	static const char *const NEEDED[] = { "period", "vaddr", "insn", "sym_period", "sym_rank" };
	for (size_t i = 0; i < ARRAY_SIZE(NEEDED); i++)
		if (table_column(table, NEEDED[i]) == NO_COLUMN)
			return false;
	return true;
}

bool annotation_only_draws_with(const struct table *table, const char *column)
{
	static const char *const NAMES[] = { "sym_share",  "sym_period", "sym_rank",
					     "size",	   "target",	 "inline",
					     "inlined_in", "inlined_at", "source_state",
					     "source" };
	bool is_listed = !strcmp(column, "sym") && table_column(table, "symoff") != NO_COLUMN;
	for (size_t i = 0; i < ARRAY_SIZE(NAMES); i++)
		is_listed |= !strcmp(column, NAMES[i]);
	return is_listed && table_is_annotation(table);
}

static bool is_new_function(struct interner *seen, const char *event, const char *rank)
{
	AUTO_FREE char *key = xasprintf("%s %s", rank ?: "", event ?: "");
	const size_t count = seen->keys.count;
	return interner_add(seen, key, strlen(key)) == count;
}

static double share_of_function(const struct table *table, size_t row)
{
	const char *event = table_cell(table, row, table_column(table, "event"));
	const struct table_total *total = event ? table_total(table, event) : NULL;
	const double period = table_number(table, row, table_column(table, "sym_period"), 0);
	return total && total->period ? 100 * period / (double)total->period : __builtin_nan("");
}

bool annotation_find_groups(const struct table *table, struct row_groups *groups)
{
	const int event = table_column(table, "event"), rank = table_column(table, "sym_rank");
	const int vaddr = table_column(table, "vaddr");
	struct interner seen = { 0 };
	bool in_order = table_is_annotation(table);
	uint64_t last = 0, address = 0;
	for (size_t row = 0; in_order && row < table_rows(table); row++, last = address) {
		const bool goes_on = row && table_cells_agree(table, row - 1, row, rank) &&
				     table_cells_agree(table, row - 1, row, event);
		in_order = annotation_address(table, row, vaddr, &address) &&
			   (goes_on ? address > last
				    : is_new_function(&seen, table_cell(table, row, event),
						      table_cell(table, row, rank)));
		if (!goes_on)
			vec_push(&groups->all, (struct row_group){ row, row, row,
								   share_of_function(table, row) });
		groups->all.items[groups->all.count - 1].end++;
	}
	interner_release(&seen);
	if (!in_order)
		row_groups_release(groups);
	return groups->all.count;
}

/* The drawing of one function. */
struct painter {
	const struct table *table;
	struct screen *screen;
	int vaddr, insn, srcline, sym, share;
	int innermost, inlined_at, source, source_state;
	struct grid grid;
	struct annotation_lines lines;
	size_t address_width;
	size_t margin; /* the columns before the gutter */
	size_t room; /* those after it */
};

static const char *cell(const struct painter *painter, size_t row, int column)
{
	return table_cell(painter->table, row, column);
}

static const char *address_of(const struct painter *painter, size_t row)
{
	const char *text = cell(painter, row, painter->vaddr);
	return starts_with(text, "0x") ? text + 2 : text;
}

static void draw_heading(const struct painter *painter, const struct row_group *group)
{
	const struct table *table = painter->table;
	struct screen *screen = painter->screen;
	const char *dso = cell(painter, group->lead, table_column(table, "dso"));
	AUTO_BUFFER facts = { 0 };
	if (!__builtin_isnan(group->share))
		buffer_printf(&facts, "  %.2f%% of %s", group->share,
			      cell(painter, group->lead, table_column(table, "event")));
	if (dso)
		buffer_printf(&facts, "  in %s", dso);
	const size_t width = screen->look.width;
	const size_t used = screen_add_name(
		screen, STYLE_BOLD, cell(painter, group->lead, painter->sym) ?: "-",
		room_left(width, screen_measure(screen, buffer_text(&facts)), width / 2));
	screen_add_start(screen, STYLE_PLAIN, buffer_text(&facts), width - used);
	screen_end_line(screen);
}

static void add_fields(struct grid *grid)
{
	static const struct {
		const char *name, *title;
		unsigned spare;
		bool hides_zero;
	} FIELDS[] = {
		{ "sym_share", "Share", 0, true },  { "samples", NULL, 5, true },
		{ "executions", "Ran", 1, true },   { "taken", "Taken", 3, false },
		{ "mispredicted", NULL, 4, false }, { "cycles", NULL, 2, false },
	};
	for (size_t i = 0; i < ARRAY_SIZE(FIELDS); i++) {
		struct grid_field *field =
			grid_add_named(grid, FIELDS[i].name, FIELDS[i].title, FIELDS[i].spare);
		if (field)
			field->hides_zero = FIELDS[i].hides_zero;
	}
}

static void lay_out(struct painter *painter)
{
	struct grid *grid = &painter->grid;
	add_fields(grid);
	vec_each(&painter->lines.all, line) {
		const size_t width = strlen(address_of(painter, line->first));
		painter->address_width =
			width > painter->address_width ? width : painter->address_width;
		if (!line->is_fold)
			grid_measure(grid, line->first);
	}
	grid->kept_free = painter->address_width + 2 * GRID_GAP + GOOD_CODE_WIDTH;
	grid_fit(grid);
	painter->margin =
		grid_width(grid) + (grid->fields.count ? GRID_GAP : 0) + painter->address_width + 1;
	const size_t rest = room_left(painter->screen->look.width, painter->margin, 0);
	jump_arrows_place(&painter->lines.gutter, painter->lines.all.count,
			  rest / COLUMNS_FOR_A_LANE);
	painter->room =
		room_left(rest, jump_arrows_width(&painter->lines.gutter), LEAST_CODE_WIDTH);
}

/* Without its indent, and with spaces for its tabs. */
static void add_source_text(struct buffer *text, const char *source)
{
	for (source += strspn(source, " \t"); *source; source++)
		buffer_add_char(text, *source == '\t' ? ' ' : *source);
}

/* A name that is wider than `most` loses its scopes first. Returns the columns used. */
static size_t draw_function_tag(struct screen *screen, const char *function, size_t most)
{
	AUTO_BUFFER bare = { 0 };
	bare_name(&bare, function);
	const char *name = buffer_text(&bare), *colon = strrchr(name, ':');
	if (colon && colon[1] && screen_measure(screen, name) > most)
		name = colon + 1;
	screen_add(screen, STYLE_FAINT, "[");
	const size_t used = screen_add_name(screen, STYLE_FAINT, name, most);
	screen_add(screen, STYLE_FAINT, "]");
	screen_skip(screen, 1);
	return used + strlen("[] ");
}

/* `changes_function` if the instructions before it came from another function, or another call. */
static void draw_source_text(const struct painter *painter, size_t row, bool changes_function)
{
	struct screen *screen = painter->screen;
	const char *state = cell(painter, row, painter->source_state);
	const char *calls = cell(painter, row, painter->inlined_at);
	AUTO_BUFFER text = { 0 };
	size_t room = painter->room;
	if (state) {
		buffer_printf(&text, "(file %s) ", state);
		room -= screen_add_start(screen, STYLE_YELLOW, buffer_text(&text), room);
	}
	if (changes_function && room >= LEAST_CODE_WIDTH)
		room -= draw_function_tag(screen, cell(painter, row, painter->innermost) ?: "-",
					  room * 2 / 5);
	text.size = 0;
	add_source_text(&text, cell(painter, row, painter->source) ?: "");
	room -= screen_add_start(screen, STYLE_CYAN, buffer_text(&text), room);
	if (!changes_function || !calls)
		return;
	/* The outermost call is the one in this function's own source. */
	AUTO_FREE char *where = xasprintf("%sinlined at %.*s", text.size ? "  " : "",
					  (int)strcspn(calls, ";"), calls);
	if (screen_measure(screen, where) <= room)
		screen_add_start(screen, STYLE_FAINT, where, room);
}

/* Draws the source of a line's instruction, unless it is that of the line above. */
static void draw_source(const struct painter *painter, size_t index)
{
	const struct table *table = painter->table;
	struct screen *screen = painter->screen;
	const struct annotation_line *line = &painter->lines.all.items[index];
	const size_t row = line->first;
	const bool goes_on = index && !line[-1].is_fold && !line->follows_gap;
	const bool changes_function =
		goes_on ? !table_cells_agree(table, row - 1, row, painter->innermost) ||
				  !table_cells_agree(table, row - 1, row, painter->inlined_at)
			: cell(painter, row, painter->inlined_at) != NULL;
	const char *srcline = cell(painter, row, painter->srcline);
	if (!changes_function &&
	    (goes_on ? table_cells_agree(table, row - 1, row, painter->srcline) : !srcline))
		return;
	srcline = srcline ?: "no line";
	screen_skip(screen, room_left(painter->margin - 1, screen_measure(screen, srcline), 0));
	const size_t wanted = screen_measure(screen, srcline);
	const size_t used = screen_add_name(screen, STYLE_CYAN, srcline, painter->margin - 1);
	screen_skip(screen, 1 + (used < wanted ? painter->margin - 1 - used : 0));
	jump_arrows_draw_above(&painter->lines.gutter, screen, index);
	draw_source_text(painter, row, changes_function);
	screen_end_line(screen);
}

/* The name in "call 0x1040 <f>" is shortened as names are. Beside an arrow it says nothing new. */
static void draw_insn_text(const struct painter *painter, const struct annotation_line *line,
			   enum style style)
{
	struct screen *screen = painter->screen;
	const char *text = cell(painter, line->first, painter->insn) ?: "-";
	const char *name = strstr(text, " <");
	if (!name || name[strlen(name) - 1] != '>') {
		screen_add_start(screen, style, text, painter->room);
		return;
	}
	AUTO_FREE char *head = xstrndup(text, name - text);
	const size_t room = painter->room - screen_add_start(screen, style, head, painter->room);
	if (line->jumps_within || room <= strlen(" <>") + 1)
		return;
	AUTO_FREE char *bare = xstrndup(name + strlen(" <"), strlen(name) - strlen(" <>"));
	screen_add(screen, style, " <");
	screen_add_name(screen, style, bare, room - strlen(" <>"));
	screen_add(screen, style, ">");
}

static void draw_insn(const struct painter *painter, size_t index)
{
	struct screen *screen = painter->screen;
	const struct annotation_line *line = &painter->lines.all.items[index];
	const enum style style = style_of_share(cell(painter, line->first, painter->share) ?: "");
	const char *address = address_of(painter, line->first);
	grid_draw_cells(&painter->grid, line->first);
	screen_skip(screen, painter->address_width - strlen(address));
	screen_add_start(screen, style == STYLE_PLAIN ? STYLE_FAINT : style, address,
			 UNLIMITED_WIDTH);
	screen_skip(screen, 1);
	jump_arrows_draw(&painter->lines.gutter, screen, index);
	draw_insn_text(painter, line, style);
	screen_end_line(screen);
}

static void draw_omission(const struct painter *painter, size_t index, const char *what)
{
	struct screen *screen = painter->screen;
	AUTO_FREE char *text = xasprintf("%s %s", screen_glyph(screen, "···", "..."), what);
	screen_skip(screen, painter->margin);
	jump_arrows_draw_above(&painter->lines.gutter, screen, index);
	screen_add_start(screen, STYLE_FAINT, text, painter->room);
	screen_end_line(screen);
}

static void draw_fold(const struct painter *painter, size_t index)
{
	const struct table *table = painter->table;
	const struct annotation_line *line = &painter->lines.all.items[index];
	const int period = table_column(table, "period");
	const double whole = table_number(table, line->first, table_column(table, "sym_period"), 0);
	double sum = 0;
	for (size_t row = line->first; row < line->end; row++)
		sum += table_number(table, row, period, 0);
	AUTO_BUFFER text = { 0 };
	buffer_printf(&text, "%zu instructions", line->end - line->first);
	if (sum > 0 && whole > 0)
		buffer_printf(&text, ", %.2f%%", 100 * sum / whole);
	draw_omission(painter, index, buffer_text(&text));
}

static bool draw_function(struct painter *painter, const struct row_group *group, struct error *err)
{
	struct screen *screen = painter->screen;
	lay_out(painter);
	draw_heading(painter, group);
	grid_draw_title_cells(&painter->grid);
	screen_skip(screen, painter->address_width + 1 + jump_arrows_width(&painter->lines.gutter));
	screen_add_start(screen, STYLE_BOLD, "Instruction", painter->room);
	screen_end_line(screen);
	for (size_t index = 0; index < painter->lines.all.count; index++) {
		const struct annotation_line *line = &painter->lines.all.items[index];
		if (line->follows_gap)
			draw_omission(painter, index, "rows left out");
		if (line->is_fold) {
			draw_fold(painter, index);
		} else {
			draw_source(painter, index);
			draw_insn(painter, index);
		}
		if (!output_drain(screen->out, err))
			return false;
	}
	return true;
}

bool annotation_draw(struct screen *screen, const struct table *table,
		     const struct row_groups *groups, struct error *err)
{
	const struct painter blank = {
		.table = table,
		.screen = screen,
		.vaddr = table_column(table, "vaddr"),
		.insn = table_column(table, "insn"),
		.srcline = table_column(table, "srcline"),
		.sym = table_column(table, "sym"),
		.share = table_column(table, "sym_share"),
		.innermost = table_column(table, "inline"),
		.inlined_at = table_column(table, "inlined_at"),
		.source = table_column(table, "source"),
		.source_state = table_column(table, "source_state"),
		.grid = { .table = table, .screen = screen, .sparse = true },
	};
	const bool folds = strcmp(remark_named(&table->meta, "fold") ?: "", "none") != 0;
	bool any_fold = false, done = true;
	for (size_t i = 0; done && i < groups->all.count; i++) {
		struct painter painter = blank;
		painter.lines = annotation_lines_of(table, &groups->all.items[i], folds);
		any_fold |= painter.lines.any_fold;
		if (i)
			screen_end_line(screen);
		done = draw_function(&painter, &groups->all.items[i], err);
		annotation_lines_release(&painter.lines);
		grid_release(&painter.grid);
	}
	if (any_fold) {
		screen_end_line(screen);
		screen_add_paragraph(
			screen, STYLE_FAINT, "",
			"Cold code is folded; pd-aggregate --unfold or pd-format --percent-limit 0 shows it.");
	}
	return done;
}
