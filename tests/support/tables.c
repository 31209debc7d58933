#include "tests/support/tables.h"

#include "tests/support/streams.h"

static struct table *table_from_file(const struct memory_file *file)
{
	struct error err = { 0 };
	AUTO(input) *in = input_open(file->path, &err);
	return in && input_kind(in) == INPUT_TABLE ? table_read(in, &err) : NULL;
}

struct table *table_from_bytes(const void *bytes, size_t size)
{
	AUTO(memory_file) *file = memory_file_new(bytes, size);
	return table_from_file(file);
}

struct table *table_write_and_read(const struct table *table)
{
	struct error err = { 0 };
	AUTO(memory_file) *file = memory_file_new("", 0);
	AUTO(output) *out = output_open(file->path, &err);
	return out && table_write(table, out, &err) ? table_from_file(file) : NULL;
}

static bool same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_remarks(const struct table_remark *a, const struct table_remark *b, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!same_text(a[i].name, b[i].name) || !same_text(a[i].text, b[i].text))
			return false;
	return true;
}

static bool same_row(const struct table *a, const struct table *b, size_t row)
{
	bool blank = true;
	for (int column = (int)a->columns.count - 1; column >= 0; column--) {
		const char *left = table_cell(a, row, column), *right = table_cell(b, row, column);
		blank &= same_text(left, "");
		if (!same_text(!column && blank ? NULL : left, right))
			return false;
	}
	return true;
}

bool tables_are_equal(const struct table *a, const struct table *b)
{
	bool equal = a->columns.count == b->columns.count && a->cells.count == b->cells.count &&
		     a->totals.count == b->totals.count && a->notes.count == b->notes.count &&
		     a->meta.count == b->meta.count &&
		     same_remarks(a->notes.items, b->notes.items, a->notes.count) &&
		     same_remarks(a->meta.items, b->meta.items, a->meta.count);
	for (size_t i = 0; equal && i < a->columns.count; i++)
		equal = same_text(a->columns.items[i].name, b->columns.items[i].name) &&
			a->columns.items[i].kind == b->columns.items[i].kind;
	for (size_t i = 0; equal && i < a->totals.count; i++) {
		const struct table_total *left = &a->totals.items[i], *right = &b->totals.items[i];
		equal = same_text(left->event, right->event) && left->samples == right->samples &&
			left->period == right->period;
	}
	for (size_t row = 0; equal && row < table_rows(a); row++)
		equal = same_row(a, b, row);
	return equal;
}
