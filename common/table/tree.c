#include "common/table/tree.h"
#include "common/base/text.h"

#define MARGIN 2
#define LEVEL_WIDTH 3
/* A tree that branches deeper than this, or than half the screen, starts again from the left. */
#define MOST_LEVELS 60
#define FORK_WIDTH 2
#define LEAST_NAME_WIDTH 12
#define NO_NODE SIZE_MAX
#define INLINED " (inlined)"

/* A run is a node and the line of only children below it. */
struct node {
	size_t depth, parent;
	size_t level; /* how many runs lie above its own */
	size_t head; /* the first node of its run */
	size_t children, last_child;
	bool run_branches; /* of a head: other runs hang from its own */
};

struct tree_painter {
	const struct table *table;
	struct screen *screen;
	int depth, frame, overhead, samples, period, cycles, predicted;
	int value; /* the column shown in place of the percentage, or NO_COLUMN */
	size_t value_width, most_levels;
	size_t first; /* the row of node 0 */
	VEC(struct node) nodes;
	/* For each level of the current path, an upright if a later sibling is still to come. */
	struct buffer uprights;
	VEC(size_t) upright_starts;
	struct buffer name, remark;
};

int tree_value_column(const struct table *table)
{
	const char *value = remark_named(&table->meta, "call-graph-value") ?: "";
	if (strcmp(value, "count") == 0)
		return table_column(table, "samples");
	return strcmp(value, "period") == 0 ? table_column(table, "period") : NO_COLUMN;
}

/* Of the numbers at the nodes, with the space between a fork and the widest of them. */
static size_t measure_values(const struct table *table, struct screen *screen, int column)
{
	if (column == NO_COLUMN)
		return strlen("100.00%");
	size_t widest = 1;
	for (size_t row = 0; row < table_rows(table); row++) {
		const size_t width = screen_measure(screen, table_cell(table, row, column) ?: "-");
		widest = width > widest ? width : widest;
	}
	return widest + 1;
}

struct tree_painter *tree_painter_new(const struct table *table, struct screen *screen)
{
	const size_t fitting = screen->look.width / 2 / LEVEL_WIDTH;
	const struct tree_painter painter = {
		.table = table,
		.screen = screen,
		.depth = table_column(table, "depth"),
		.frame = table_column(table, "frame"),
		.overhead = table_column(table, "overhead"),
		.samples = table_column(table, "samples"),
		.period = table_column(table, "period"),
		.cycles = table_column(table, "cycles"),
		.predicted = table_column(table, "predicted"),
		.value = tree_value_column(table),
		.value_width = measure_values(table, screen, tree_value_column(table)),
		.most_levels = fitting > MOST_LEVELS ? MOST_LEVELS : room_left(fitting, 2, 4),
	};
	return xmemdup(&painter, sizeof(painter));
}

void tree_painter_free(struct tree_painter *painter)
{
	if (!painter)
		return;
	vec_release(&painter->nodes);
	buffer_release(&painter->uprights);
	vec_release(&painter->upright_starts);
	buffer_release(&painter->name);
	buffer_release(&painter->remark);
	free(painter);
}

static const char *cell(const struct tree_painter *painter, size_t node, int column)
{
	return table_cell(painter->table, painter->first + node, column);
}

static bool same_cell(const struct tree_painter *painter, size_t a, size_t b, int column)
{
	return table_cells_agree(painter->table, painter->first + a, painter->first + b, column);
}

static bool same_weight(const struct tree_painter *painter, size_t a, size_t b)
{
	if (painter->period == NO_COLUMN && painter->samples == NO_COLUMN)
		return same_cell(painter, a, b, painter->overhead);
	return same_cell(painter, a, b, painter->period) &&
	       same_cell(painter, a, b, painter->samples);
}

/* A node's parent is the nearest shallower one above it, so skipped depths do no harm.
 * Returns the last node that has no parent. */
static size_t link_nodes(struct tree_painter *painter, size_t count)
{
	vec_reserve(&painter->nodes, count);
	struct node *nodes = painter->nodes.items;
	size_t last_root = NO_NODE;
	for (size_t i = 0; i < count; i++) {
		const size_t depth =
			table_depth(painter->table, painter->first + i, painter->depth);
		size_t parent = i ? i - 1 : NO_NODE;
		while (parent != NO_NODE && nodes[parent].depth >= depth)
			parent = nodes[parent].parent;
		nodes[i] = (struct node){ .depth = depth, .parent = parent, .head = i };
		if (parent == NO_NODE) {
			last_root = i;
		} else {
			nodes[parent].children++;
			nodes[parent].last_child = i;
		}
	}
	return last_root;
}

static void find_runs(struct tree_painter *painter, size_t count)
{
	struct node *nodes = painter->nodes.items;
	for (size_t i = 0; i < count; i++) {
		if (nodes[i].parent == NO_NODE)
			continue;
		const struct node *parent = &nodes[nodes[i].parent];
		if (parent->children == 1) {
			nodes[i].head = parent->head;
			nodes[i].level = parent->level;
		} else {
			nodes[i].level = parent->level + 1;
			nodes[parent->head].run_branches = true;
		}
	}
}

static void set_upright(struct tree_painter *painter, size_t level, bool present)
{
	painter->uprights.size = *vec_at(&painter->upright_starts, level);
	buffer_add_text(&painter->uprights,
			present ? screen_glyph(painter->screen, "│  ", "|  ") : "   ");
	*vec_at(&painter->upright_starts, level + 1) = painter->uprights.size;
}

/* Those of the levels from `first` up to `end`, less `unwanted` spaces at the end. */
static void draw_uprights(struct tree_painter *painter, size_t first, size_t end, size_t unwanted)
{
	const size_t *starts = painter->upright_starts.items;
	screen_add_bytes(painter->screen, STYLE_FAINT, painter->uprights.bytes + starts[first],
			 starts[end] - starts[first] - unwanted);
}

/* Draws the lines of the runs above `level`, and returns the columns used. */
static size_t draw_ancestors(struct tree_painter *painter, size_t level)
{
	struct screen *screen = painter->screen;
	size_t hidden = 0, used = MARGIN;
	screen_skip(screen, MARGIN);
	if (level >= painter->most_levels) {
		const size_t step = painter->most_levels / 2;
		hidden = ((level - painter->most_levels) / step + 1) * step;
		AUTO_FREE char *mark = xasprintf("[+%zu]", hidden);
		screen_add(screen, STYLE_FAINT, mark);
		screen_skip(screen, 1);
		used += strlen(mark) + 1;
	}
	draw_uprights(painter, hidden, level, 0);
	return used + (level - hidden) * LEVEL_WIDTH;
}

/* What goes after the frame's name: that it is inlined, and what its branch costs. */
static void split_frame(struct tree_painter *painter, size_t node)
{
	const char *frame = cell(painter, node, painter->frame) ?: "-";
	size_t size = strlen(frame);
	painter->name.size = painter->remark.size = 0;
	if (size > strlen(INLINED) && strcmp(frame + size - strlen(INLINED), INLINED) == 0) {
		size -= strlen(INLINED);
		buffer_add_text(&painter->remark, INLINED);
	}
	buffer_add(&painter->name, frame, size);

	const char *cycles = cell(painter, node, painter->cycles);
	const char *predicted = cell(painter, node, painter->predicted);
	if (cycles && is_plain_number(cycles))
		buffer_printf(&painter->remark, " cycles:%s", cycles);
	if (predicted && is_plain_number(predicted))
		buffer_printf(&painter->remark, " predicted:%s%%", predicted);
}

/* Returns the columns used. */
static size_t draw_value(const struct tree_painter *painter, size_t node)
{
	struct screen *screen = painter->screen;
	const char *share = cell(painter, node, painter->overhead) ?: "-";
	const char *value = painter->value == NO_COLUMN ? share : cell(painter, node, painter->value) ?: "-";
	const char *unit = painter->value == NO_COLUMN ? "%" : "";
	const size_t width = screen_measure(screen, value) + strlen(unit);
	const size_t padding = room_left(painter->value_width, width, 0);
	const enum style style = style_of_share(share);
	screen_skip(screen, padding);
	screen_add_name(screen, style, value, UNLIMITED_WIDTH);
	screen_add(screen, style, unit);
	screen_skip(screen, 1);
	return padding + width + 1;
}

static void draw_node(struct tree_painter *painter, size_t index, size_t last_root)
{
	struct screen *screen = painter->screen;
	const struct node *nodes = painter->nodes.items, *node = &nodes[index];
	const bool last =
		index == (node->parent == NO_NODE ? last_root : nodes[node->parent].last_child);
	if (node->head == index)
		set_upright(painter, node->level, !last);

	size_t used = draw_ancestors(painter, node->level) + FORK_WIDTH;
	if (node->head != index)
		draw_uprights(painter, node->level, node->level + 1, LEVEL_WIDTH - FORK_WIDTH);
	else if (last)
		screen_add(screen, STYLE_FAINT, screen_glyph(screen, "└─", "`-"));
	else
		screen_add(screen, STYLE_FAINT, screen_glyph(screen, "├─", "|-"));

	if (node->head == index || !same_weight(painter, index, node->parent)) {
		used += draw_value(painter, index);
	} else {
		screen_skip(screen, LEVEL_WIDTH - FORK_WIDTH);
		screen_add(screen, STYLE_FAINT,
			   nodes[node->head].run_branches ? screen_glyph(screen, "│", "|") : " ");
		screen_skip(screen, painter->value_width - 1);
		used += painter->value_width + 1;
	}

	split_frame(painter, index);
	const size_t room = room_left(screen->look.width, used, LEAST_NAME_WIDTH);
	const size_t name_width =
		screen_add_name(screen, STYLE_PLAIN, buffer_text(&painter->name),
				room_left(room, painter->remark.size, LEAST_NAME_WIDTH));
	screen_add_name(screen, STYLE_CYAN, buffer_text(&painter->remark), room - name_width);
	screen_end_line(screen);
}

bool tree_draw(struct tree_painter *painter, size_t first, size_t end, struct error *err)
{
	painter->first = first;
	const size_t last_root = link_nodes(painter, end - first);
	find_runs(painter, end - first);
	for (size_t i = 0; i < end - first; i++) {
		draw_node(painter, i, last_root);
		if (!output_drain(painter->screen->out, err))
			return false;
	}
	return true;
}
