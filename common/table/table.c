#include "common/table/table.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "common/base/text.h"

#define CHUNK_SIZE ((size_t)1 << 18)
#define MOST_DECIMALS 17
/* A sign, the digits of the largest double, a point, the decimals and a zero byte. */
#define DECIMAL_SIZE (DBL_MAX_10_EXP + MOST_DECIMALS + 4)

struct table *table_new(void)
{
	return xcalloc(1, sizeof(struct table));
}

void table_free(struct table *table)
{
	if (!table)
		return;
	vec_each(&table->chunks, chunk)
		free(*chunk);
	vec_release(&table->chunks);
	vec_release(&table->columns);
	vec_release(&table->totals);
	vec_release(&table->notes);
	vec_release(&table->meta);
	vec_release(&table->units);
	vec_release(&table->cells);
	free(table);
}

static const char *keep_bytes(struct table *table, const char *text, size_t size)
{
	if (size >= table->room_size) {
		table->room_size = size < CHUNK_SIZE ? CHUNK_SIZE : size + 1;
		table->room = xmalloc(table->room_size);
		vec_push(&table->chunks, table->room);
	}
	char *copy = memcpy(table->room, text, size);
	copy[size] = '\0';
	table->room += size + 1;
	table->room_size -= size + 1;
	return copy;
}

const char *table_keep(struct table *table, const char *text)
{
	return text ? keep_bytes(table, text, strlen(text)) : NULL;
}

void table_add_column(struct table *table, const char *name, enum column_kind kind,
		      const char *unit)
{
	vec_push(&table->columns,
		 (struct column){ table_keep(table, name), kind, table_keep(table, unit) });
}

void table_add_total(struct table *table, const char *event, uint64_t samples, uint64_t period)
{
	vec_push(&table->totals, (struct table_total){ table_keep(table, event), samples, period });
}

static void add_remark(struct table *table, remark_list *list, const char *name, const char *text)
{
	vec_push(list,
		 (struct table_remark){ table_keep(table, name), table_keep(table, text), false });
}

void table_add_unit(struct table *table, const char *event, const char *unit)
{
	if (unit)
		add_remark(table, &table->units, event, unit);
}

void table_add_note(struct table *table, const char *kind, const char *text)
{
	add_remark(table, &table->notes, kind, text);
}

void table_note(struct table *table, const char *kind, bool urgent, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	AUTO_FREE char *text = xvasprintf(format, args);
	va_end(args);
	table_add_note(table, kind, text);
	table->notes.items[table->notes.count - 1].told = urgent && table->tells_notes;
	if (urgent && table->tells_notes)
		tell("%s", text);
}

void table_add_meta(struct table *table, const char *name, const char *value)
{
	add_remark(table, &table->meta, name, value);
}

void table_set_meta(struct table *table, const char *name, const char *value)
{
	size_t kept = 0;
	vec_each(&table->meta, meta)
		if (strcmp(meta->name, name))
			table->meta.items[kept++] = *meta;
	table->meta.count = kept;
	if (value)
		table_add_meta(table, name, value);
}

void table_add_bytes(struct table *table, const char *text, size_t size)
{
	/* Most cells of a call graph repeat the one above them, and can share its copy. */
	const size_t count = table->cells.count, width = table->columns.count;
	const char *above = width && count >= width ? table->cells.items[count - width] : NULL;
	const bool repeats = above && strncmp(above, text, size) == 0 && !above[size];
	vec_push(&table->cells, repeats ? above : keep_bytes(table, text, size));
}

void table_add_text(struct table *table, const char *text)
{
	if (text)
		table_add_bytes(table, text, strlen(text));
	else
		vec_push(&table->cells, NULL);
}

/* Writes backwards from `end`, with a point before the last `decimals` digits. */
static char *write_digits(char *end, uint64_t value, int decimals)
{
	for (int place = 0; value || place <= decimals; place++, value /= 10) {
		if (place && place == decimals)
			*--end = '.';
		*--end = (char)('0' + value % 10);
	}
	return end;
}

void table_add_number(struct table *table, uint64_t value)
{
	char room[24], *end = room + sizeof(room);
	const char *text = write_digits(end, value, 0);
	table_add_bytes(table, text, end - text);
}

/* As printf rounds it, but several times faster in the usual case. */
static const char *format_decimal(char room[DECIMAL_SIZE], double value, int decimals)
{
	if (!isfinite(value))
		return NULL;
	decimals = decimals > MOST_DECIMALS ? MOST_DECIMALS : decimals;
	double scaled = value < 0 ? -value : value;
	for (int i = 0; i < decimals; i++)
		scaled *= 10;

	/* Scaling has rounded already, which matters only next to a tie. */
	const double fraction = scaled < 1e9 ? scaled - (double)(uint64_t)scaled : 0.5;
	if (fraction > 0.4999 && fraction < 0.5001) {
		snprintf(room, DECIMAL_SIZE, "%.*f", decimals, value);
		return room + (room[0] == '-' && !room[strspn(room, "-0.")]);
	}
	const uint64_t rounded = (uint64_t)scaled + (fraction > 0.5);
	room[DECIMAL_SIZE - 1] = '\0';
	char *text = write_digits(room + DECIMAL_SIZE - 1, rounded, decimals);
	if (value < 0 && rounded)
		*--text = '-';
	return text;
}

void table_add_decimal(struct table *table, double value, int decimals)
{
	char room[DECIMAL_SIZE];
	table_add_text(table, format_decimal(room, value, decimals));
}

void table_set_decimal(struct table *table, size_t row, int column, double value, int decimals)
{
	char room[DECIMAL_SIZE];
	const char *text = format_decimal(room, value, decimals);
	table->cells.items[row * table->columns.count + column] = table_keep(table, text);
}

/* `moved` holds each old row's new number plus one, or 0 if the row is gone. */
static void renumber_histograms(struct table *table, const size_t *moved, size_t rows)
{
	size_t kept = 0;
	vec_each(&table->meta, meta) {
		if (strcmp(meta->name, "hist") == 0) {
			char *lists;
			const uint64_t row = strtoull(meta->text, &lists, 10);
			if (lists == meta->text || row >= rows || !moved[row])
				continue;
			AUTO_FREE char *text = xasprintf("%zu%s", moved[row] - 1, lists);
			meta->text = table_keep(table, text);
		}
		table->meta.items[kept++] = *meta;
	}
	table->meta.count = kept;
}

void table_keep_rows(struct table *table, const bool *keep)
{
	const size_t rows = table_rows(table), width = table->columns.count;
	AUTO_FREE size_t *moved = xcalloc(rows + 1, sizeof(*moved));
	size_t kept = 0;
	for (size_t row = 0; row < rows; row++) {
		if (!keep[row])
			continue;
		memmove(table->cells.items + kept * width, table->cells.items + row * width,
			width * vec_item_size(&table->cells));
		moved[row] = ++kept;
	}
	table->cells.count = kept * width;
	renumber_histograms(table, moved, rows);
}

int table_column(const struct table *table, const char *name)
{
	for (size_t i = 0; i < table->columns.count; i++)
		if (strcmp(table->columns.items[i].name, name) == 0)
			return (int)i;
	return NO_COLUMN;
}

const char *remark_named(const remark_list *remarks, const char *name)
{
	vec_each(remarks, remark)
		if (strcmp(remark->name, name) == 0)
			return remark->text;
	return NULL;
}

const struct table_total *table_total(const struct table *table, const char *event)
{
	vec_each(&table->totals, total)
		if (strcmp(total->event, event) == 0)
			return total;
	return NULL;
}

bool table_cells_agree(const struct table *table, size_t a, size_t b, int column)
{
	const char *left = table_cell(table, a, column), *right = table_cell(table, b, column);
	return left == right || (left && right && !strcmp(left, right));
}

double table_number(const struct table *table, size_t row, int column, double otherwise)
{
	const char *text = table_cell(table, row, column);
	double value;
	return text && parse_double(text, &value) ? value : otherwise;
}
