#include "common/table/annotation_lines.h"

#include "common/base/text.h"

/* An instruction is warm if it has this much of its function's weight, or where the weight is
 * spread thin, this much of the hottest one's; or if it ran this often beside the one that ran
 * most. */
#define WARM_OF_FUNCTION 0.005
#define WARM_OF_HOTTEST 0.2
#define WARM_OF_BUSIEST 0.1
/* So many instructions are shown on either side of a warm one. */
#define CONTEXT 3
#define SHORTEST_FOLD 6

bool annotation_address(const struct table *table, size_t row, int column, uint64_t *address)
{
	const char *text = table_cell(table, row, column);
	return text && parse_hex(text, address);
}

void annotation_lines_release(struct annotation_lines *lines)
{
	vec_release(&lines->all);
	jump_arrows_release(&lines->gutter);
}

static double greatest(const struct table *table, const struct row_group *group, int column)
{
	double most = 0;
	for (size_t row = group->first; row < group->end; row++) {
		const double value = table_number(table, row, column, 0);
		most = value > most ? value : most;
	}
	return most;
}

static void show_from(const struct table *table, const struct row_group *group, int column,
		      double least, bool *shown)
{
	const size_t count = group->end - group->first;
	for (size_t i = 0; i < count; i++) {
		const double value = table_number(table, group->first + i, column, 0);
		if (value <= 0 || value < least)
			continue;
		for (size_t near = room_left(i, CONTEXT, 0); near <= i + CONTEXT && near < count;
		     near++)
			shown[near] = true;
	}
}

/* By row of the group. The caller frees it. */
static bool *choose_shown(const struct table *table, const struct row_group *group)
{
	const size_t count = group->end - group->first;
	const int period = table_column(table, "period");
	const int executions = table_column(table, "executions");
	const double whole = table_number(table, group->lead, table_column(table, "sym_period"), 0);
	bool *shown = xcalloc(count, sizeof(*shown));
	show_from(table, group, period, WARM_OF_FUNCTION * whole, shown);
	show_from(table, group, period, WARM_OF_HOTTEST * greatest(table, group, period), shown);
	show_from(table, group, executions, WARM_OF_BUSIEST * greatest(table, group, executions),
		  shown);
	return shown;
}

/* Fills `line_at` with the line of each address, plus one. */
static void add_lines(struct annotation_lines *lines, const struct table *table,
		      const struct row_group *group, bool folds, struct pairmap *line_at)
{
	const int vaddr = table_column(table, "vaddr"), size = table_column(table, "size");
	AUTO_FREE bool *shown = choose_shown(table, group);
	uint64_t expected = 0;
	for (size_t row = group->first; row < group->end;) {
		size_t end = row;
		while (folds && end < group->end && !shown[end - group->first])
			end++;
		const bool is_fold = end - row >= SHORTEST_FOLD;
		vec_push(&lines->all, (struct annotation_line){ .first = row,
								.end = is_fold ? end : row + 1,
								.is_fold = is_fold });
		lines->any_fold |= is_fold;
		for (struct annotation_line *line = &lines->all.items[lines->all.count - 1];
		     row < line->end; row++) {
			uint64_t address = 0, bytes;
			annotation_address(table, row, vaddr, &address);
			pairmap_put(line_at, address, 0, lines->all.count);
			line->follows_gap |= expected && address != expected;
			expected = parse_u64(table_cell(table, row, size) ?: "", &bytes)
					   ? address + bytes
					   : 0;
		}
	}
}

static void add_jumps(struct annotation_lines *lines, const struct table *table,
		      const struct pairmap *line_at)
{
	const int column = table_column(table, "target");
	for (size_t from = 0; from < lines->all.count; from++) {
		struct annotation_line *line = &lines->all.items[from];
		uint64_t target;
		if (line->is_fold || !annotation_address(table, line->first, column, &target))
			continue;
		const uint64_t known = pairmap_get(line_at, target, 0);
		line->jumps_within = known;
		if (known && lines->all.items[known - 1].is_fold)
			jump_arrows_mark(&lines->gutter, from, known - 1 < from);
		else if (known)
			jump_arrows_add(&lines->gutter, from, known - 1);
	}
}

struct annotation_lines annotation_lines_of(const struct table *table,
					    const struct row_group *group, bool folds)
{
	struct annotation_lines lines = { 0 };
	struct pairmap line_at = { 0 };
	add_lines(&lines, table, group, folds, &line_at);
	add_jumps(&lines, table, &line_at);
	pairmap_release(&line_at);
	return lines;
}
