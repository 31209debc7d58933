/* A result: named columns, rows of text, each event's totals, and notes. pd-stream(5) gives its
 * text form. The table copies every string that it is given, and holds them unescaped. */
#ifndef PD_TABLE_H
#define PD_TABLE_H
#include "common/base/hash.h"
#include "common/io/input.h"
#include "common/io/output.h"

struct table_total {
	const char *event;
	uint64_t samples, period;
};

/* A "#note KIND TEXT" line, or a "#meta NAME VALUE" line. */
struct table_remark {
	const char *name, *text;
	bool told; /* by this stage, on standard error */
};

/* The vectors may be read directly. */
struct table {
	VEC(const char *) columns;
	VEC(struct table_total) totals;
	VEC(struct table_remark) notes, meta;
	VEC(const char *) cells; /* row after row; NULL is "no value" */
	bool cut; /* its text had a first line but no #end */
	/* Private. */
	VEC(char *) chunks;
	char *room;
	size_t room_size;
	struct output *spill_to;
	size_t head_chunks; /* how many hold more than rows; 0 until rows have been spilled */
};

struct table *table_new(void);
void table_free(struct table *table);
DEFINE_AUTO(table)

void table_add_column(struct table *table, const char *name);
void table_add_total(struct table *table, const char *event, uint64_t samples, uint64_t period);
void table_add_note(struct table *table, const char *kind, const char *text);
/* Adds it, and tells it on standard error. */
void table_tell_note(struct table *table, const char *kind, const char *text);
/* Says how to read the rows, such as "call-graph" "fractal,callee". */
void table_add_meta(struct table *table, const char *name, const char *value);

/* Each adds the next cell; a row ends when it has one for every column. */
void table_add_text(struct table *table, const char *text); /* NULL: no value */
void table_add_number(struct table *table, uint64_t value);
/* Never "-0.00"; no value unless finite. */
void table_add_decimal(struct table *table, double value, int decimals);

/* Adds the next cell from `size` bytes of text. */
void table_add_bytes(struct table *table, const char *text, size_t size);
/* Replaces a cell, as table_add_decimal() would write it. */
void table_set_decimal(struct table *table, size_t row, int column, double value, int decimals);
/* Drops the rows whose entry in `keep` is false, and renumbers the "hist" lines to suit. */
void table_keep_rows(struct table *table, const bool *keep);

#define NO_COLUMN (-1)

/* The column's number, or NO_COLUMN. */
int table_column(const struct table *table, const char *name);
/* The first value of that name, or NULL. */
const char *table_meta(const struct table *table, const char *name);
/* NULL if the table gives no total for the event. */
const struct table_total *table_total(const struct table *table, const char *event);

static inline size_t table_rows(const struct table *table)
{
	return table->columns.count ? table->cells.count / table->columns.count : 0;
}

/* NULL for no value, and for NO_COLUMN. */
static inline const char *table_cell(const struct table *table, size_t row, int column)
{
	return column < 0 ? NULL : table->cells.items[row * table->columns.count + column];
}

/* The cell as a number; `otherwise` if it is not one. */
double table_number(const struct table *table, size_t row, int column, double otherwise);

#define TABLE_CUT_NOTE "the table has no #end line, so rows may be missing"

/* Reads an input of kind INPUT_TABLE. A missing #end adds a note of kind "damage". */
struct table *table_read(struct input *in, struct error *err);
/* Writes the text form, or draws the table if the output is a terminal. Commits the output. */
bool table_write(const struct table *table, struct output *out, struct error *err);

/* Has table_spill() write to the output, unless that is a terminal. */
void table_spill_to(struct table *table, struct output *out);
/* Writes and drops the rows so far, if they are many. Only rows may be added after it. */
bool table_spill(struct table *table, struct error *err);

/* Whether table_write() would put the notes on the terminal that standard error goes to. */
bool table_notes_are_drawn(const struct output *out);
/* Drops the notes that an earlier stage of this very pipeline has told on the terminal. */
void table_drop_told_notes(struct table *table);

#endif
