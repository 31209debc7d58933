/* A result: named columns, rows of text, each event's totals, and notes. pd-stream(5) gives its
 * text form. The table copies every string that it is given, and holds them unescaped. */
#ifndef PD_TABLE_H
#define PD_TABLE_H
#include "common/base/hash.h"
#include "common/io/input.h"
#include "common/io/output.h"

enum column_kind {
	COLUMN_UNDECLARED, /* only while a table is being read */
	COLUMN_TEXT, /* even where it looks like a number: a thread may be called 123 */
	COLUMN_NUMBER, /* that tells rows apart, as a pid does */
	/* The rest hold nothing but plain numbers. */
	COLUMN_AMOUNT,
	COLUMN_SHARE, /* a percentage of the whole profile, so a large one is hot */
	COLUMN_CHANGE, /* signed; more is worse */
	COLUMN_MARGIN, /* half the width of an interval */
	COLUMN_KIND_COUNT,
};

/* The unit of a column whose rows each have their event's. */
#define UNIT_OF_EVENT "per-event"

struct column {
	const char *name;
	enum column_kind kind;
	const char *unit; /* or NULL */
};

struct table_total {
	const char *event;
	uint64_t samples, period;
};

/* A line "#note KIND TEXT", "#meta NAME VALUE" or "#unit EVENT UNIT". */
struct table_remark {
	const char *name, *text;
	bool told; /* by this stage, on standard error */
};

typedef VEC(struct table_remark) remark_list;

/* The vectors may be read directly. */
struct table {
	VEC(struct column) columns;
	VEC(struct table_total) totals;
	remark_list notes, meta, units;
	VEC(const char *) cells; /* row after row; NULL is "no value" */
	bool cut; /* its text had a first line but no #end */
	/* Private. */
	VEC(char *) chunks;
	char *room;
	size_t room_size;
	bool tells_notes;
	struct output *spill_to;
	size_t head_chunks; /* how many hold more than rows; 0 until rows have been spilled */
};

struct table *table_new(void);
/* A table for a report, which table_write() is to write to this output. */
struct table *table_for_output(struct output *out, bool quiet);
void table_free(struct table *table);
DEFINE_AUTO(table)

void table_add_column(struct table *table, const char *name, enum column_kind kind,
		      const char *unit);
void table_add_total(struct table *table, const char *event, uint64_t samples, uint64_t period);
/* Says what the event's periods count. A NULL unit does nothing. */
void table_add_unit(struct table *table, const char *event, const char *unit);
void table_add_note(struct table *table, const char *kind, const char *text);
/* Adds a note. An urgent one is told on standard error too, unless the table is quiet or will be
 * drawn on that terminal. */
void table_note(struct table *table, const char *kind, bool urgent, const char *format, ...)
	PRINTF_LIKE(4, 5);
/* Says how to read the rows, such as "call-graph" "fractal,callee". */
void table_add_meta(struct table *table, const char *name, const char *value);
/* The same, in place of any others of that name. NULL only removes those. */
void table_set_meta(struct table *table, const char *name, const char *value);

/* A copy that lasts as long as the table; NULL for NULL. */
const char *table_keep(struct table *table, const char *text);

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
/* The text of the first remark of that name, or NULL. */
const char *remark_named(const remark_list *remarks, const char *name);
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

/* Whether two rows have the same in a column. */
bool table_cells_agree(const struct table *table, size_t a, size_t b, int column);

/* The cell as a number; `otherwise` if it is not one. */
double table_number(const struct table *table, size_t row, int column, double otherwise);

#define TABLE_CUT_NOTE "the table has no #end line, so rows may be missing"

/* Reads an input of kind INPUT_TABLE. A missing #end adds a note of kind "damage". */
struct table *table_read(struct input *in, struct error *err);
/* Writes the text form, or draws the table if the output is a terminal. Commits the output. */
bool table_write(const struct table *table, struct output *out, struct error *err);

/* Writes and drops the rows so far, if they are many and the output is no terminal. Only rows may
 * be added after it. */
bool table_spill(struct table *table, struct error *err);

/* Whether table_write() would put the notes on the terminal that standard error goes to. */
bool table_notes_are_drawn(const struct output *out);
/* Drops the notes that an earlier stage of this very pipeline has told on the terminal. */
void table_drop_told_notes(struct table *table);

#endif
