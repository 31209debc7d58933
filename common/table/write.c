/* Writes a table's text. */
#include <inttypes.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/table/columns.h"
#include "common/table/draw.h"

#define CELLS_WORTH_SPILLING ((size_t)1 << 18)

static void add_field(struct buffer *line, const char *text)
{
	buffer_add_char(line, '\t');
	text_escape(line, text, "");
}

static void add_remark(struct buffer *line, const char *record, const struct table_remark *remark)
{
	buffer_add_text(line, record);
	add_field(line, remark->name);
	add_field(line, remark->text);
	buffer_add_char(line, '\n');
}

/* The stages of a pipeline share a process group, which a table read later has left behind. */
static char *told_mark(const struct table_remark *note)
{
	return xasprintf("%ld %s", (long)getpgrp(), note->name);
}

bool table_notes_are_drawn(const struct output *out)
{
	return output_is_terminal(out) && isatty(STDERR_FILENO);
}

void table_drop_told_notes(struct table *table)
{
	struct interner marks = { 0 };
	vec_each(&table->meta, meta)
		if (!strcmp(meta->name, "told"))
			interner_add(&marks, meta->text, strlen(meta->text));
	size_t kept = 0;
	vec_each(&table->notes, note) {
		AUTO_FREE char *mark = told_mark(note);
		if (interner_find(&marks, mark, strlen(mark)) == INTERNER_ABSENT)
			table->notes.items[kept++] = *note;
	}
	table->notes.count = kept;
	interner_release(&marks);
}

static void add_head(struct output *out, const struct table *table)
{
	struct buffer *text = output_buffer(out);
	buffer_add_text(text, "#pd-table\t1\n#columns");
	vec_each(&table->columns, column)
		add_field(text, column->name);
	buffer_add_text(text, "\n#types");
	vec_each(&table->columns, column)
		column_write_type(table, column, text);
	buffer_add_char(text, '\n');

	vec_each(&table->totals, total) {
		buffer_add_text(text, "#total");
		add_field(text, total->event);
		buffer_printf(text, "\t%" PRIu64 "\t%" PRIu64 "\n", total->samples, total->period);
	}
	vec_each(&table->units, unit)
		add_remark(text, "#unit", unit);
	vec_each(&table->meta, meta)
		add_remark(text, "#meta", meta);
	vec_each(&table->notes, note) {
		add_remark(text, "#note", note);
		AUTO_FREE char *mark = told_mark(note);
		if (note->told && output_is_pipe(out) && isatty(STDERR_FILENO))
			add_remark(text, "#meta",
				   &(struct table_remark){ .name = "told", .text = mark });
	}
}

/* A row must not be taken for a # line or a blank one, nor seem to have a byte-order mark. */
static void add_cell(struct buffer *line, const char *text, bool first)
{
	const bool blank = *text == ' ' && !text[strspn(text, " ")];
	if (!blank && (!first || (*text != '#' && strncmp(text, "\xef\xbb\xbf", 3) != 0))) {
		text_escape(line, text, "");
		return;
	}
	buffer_add_text(line, "\\x");
	buffer_add_hex_bytes(line, text, 1);
	text_escape(line, text + 1, "");
}

/* Where a column's last value stands in the previous line, to be copied if it repeats. */
struct written {
	const char *cell;
	size_t start, size;
};

static void add_row(struct buffer *line, const struct buffer *previous, const char *const *cells,
		    struct written *written, size_t width)
{
	for (size_t i = 0; i < width; i++) {
		const size_t start = line->size;
		if (!cells[i])
			buffer_add_char(line, '-');
		else if (previous->bytes && cells[i] == written[i].cell)
			buffer_add(line, previous->bytes + written[i].start, written[i].size);
		else
			add_cell(line, cells[i], i == 0);
		written[i] = (struct written){ cells[i], start, line->size - start };
		buffer_add_char(line, i + 1 < width ? '\t' : '\n');
	}
}

static bool write_rows(const struct table *table, struct output *out, struct error *err)
{
	struct buffer *text = output_buffer(out);
	if (!table->head_chunks)
		add_head(out, table);
	const size_t width = table->columns.count, rows = table_rows(table);
	AUTO_FREE struct written *written = xcalloc(width + 1, sizeof(*written));
	AUTO_BUFFER even = { 0 };
	AUTO_BUFFER odd = { 0 };
	for (size_t row = 0; row < rows; row++) {
		struct buffer *line = row % 2 ? &odd : &even;
		line->size = 0;
		add_row(line, row % 2 ? &even : &odd, table->cells.items + row * width, written,
			width);
		if (line->size == width) /* only empty cells, which would be a blank line */
			buffer_add_char(text, '-');
		buffer_add(text, line->bytes, line->size);
		if (!output_drain(out, err))
			return false;
	}
	return true;
}

bool table_write(const struct table *table, struct output *out, struct error *err)
{
	if (output_is_terminal(out))
		return table_draw(table, look_of_output(out), false, out, err) &&
		       output_commit(out, err);
	if (!write_rows(table, out, err))
		return false;
	buffer_add_text(output_buffer(out), "#end\n");
	return output_commit(out, err);
}

struct table *table_for_output(struct output *out, bool quiet)
{
	struct table *table = table_new();
	table->spill_to = output_is_terminal(out) ? NULL : out;
	table->tells_notes = !quiet && !table_notes_are_drawn(out);
	return table;
}

bool table_spill(struct table *table, struct error *err)
{
	if (!table->spill_to || table->cells.count < CELLS_WORTH_SPILLING)
		return true;
	output_mark_failure_with(table->spill_to, TEXT_FAILURE_LINE);
	if (!write_rows(table, table->spill_to, err))
		return false;
	if (!table->head_chunks)
		table->head_chunks = table->chunks.count;
	while (table->chunks.count > table->head_chunks)
		free(table->chunks.items[--table->chunks.count]);
	table->cells.count = table->room_size = 0;
	return true;
}
