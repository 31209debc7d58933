/* The formats that write a table row by row differ only in their punctuation and quoting. They
 * write the table's chosen columns. */
#ifndef PD_FORMAT_DIALECT_H
#define PD_FORMAT_DIALECT_H
#include "cmd/pd-format/shared/export.h"

struct dialect {
	const char *row_start, *separator, *row_end, *no_value;
	void (*add_text)(const struct dialect *dialect, struct buffer *out, const char *text);
	bool keyed; /* each value follows its column's name and a colon */
};

void dialect_add_names(const struct dialect *dialect, const struct table *table,
		       struct buffer *out);
bool dialect_write_rows(const struct dialect *dialect, const struct table *table,
			struct output *out, struct error *err);

/* A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. This is
 * true if one is needed at `at` in the text: at its start, or after a semicolon, where some split.
 */
bool cell_would_run(const char *text, const char *at);

#endif
