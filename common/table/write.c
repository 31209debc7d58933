/* Writes a table's text. */
#include "common/base/text.h"
#include "common/table/draw.h"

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

static void add_head(struct buffer *text, const struct table *table)
{
	buffer_add_text(text, "#pd-table\t1\n#columns");
	vec_each(&table->columns, name)
		add_field(text, *name);
	buffer_add_char(text, '\n');

	vec_each(&table->totals, total) {
		buffer_add_text(text, "#total");
		add_field(text, total->event);
		buffer_add_char(text, '\t');
		buffer_add_decimal(text, total->samples);
		buffer_add_char(text, '\t');
		buffer_add_decimal(text, total->period);
		buffer_add_char(text, '\n');
	}
	vec_each(&table->meta, meta)
		add_remark(text, "#meta", meta);
	vec_each(&table->notes, note)
		add_remark(text, "#note", note);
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

bool table_write(const struct table *table, struct output *out, struct error *err)
{
	if (output_is_terminal(out))
		return table_draw(table, look_of_output(out), false, out, err) &&
		       output_commit(out, err);

	struct buffer *text = output_buffer(out);
	add_head(text, table);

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
	buffer_add_text(text, "#end\n");
	return output_commit(out, err);
}
