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
};

/* The vectors may be read directly. */
struct table {
	VEC(const char *) columns;
	VEC(struct table_total) totals;
	VEC(struct table_remark) notes, meta;
	VEC(const char *) cells; /* row after row; NULL is "no value" */
	struct interner strings; /* private */
};

struct table *table_new(void);
void table_free(struct table *table);
DEFINE_AUTO(table)

void table_add_column(struct table *table, const char *name);
void table_add_total(struct table *table, const char *event, uint64_t samples, uint64_t period);
void table_add_note(struct table *table, const char *kind, const char *text);
/* Says how to read the rows, such as "call-graph" "fractal,callee". */
void table_add_meta(struct table *table, const char *name, const char *value);

/* Each adds the next cell; a row ends when it has one for every column. */
void table_add_text(struct table *table, const char *text); /* NULL: no value */
void table_add_number(struct table *table, uint64_t value);
/* Never "-0.00"; no value unless finite. */
void table_add_decimal(struct table *table, double value, int decimals);

/* Reads an input of kind INPUT_TABLE. A missing #end adds a note of kind "damage". */
struct table *table_read(struct input *in, struct error *err);
/* Writes the text form, or draws the table if the output is a terminal. Commits the output. */
bool table_write(const struct table *table, struct output *out, struct error *err);

#endif
