/* The formats that write a table row by row differ only in their punctuation and quoting. */
#ifndef PD_FORMAT_DIALECT_H
#define PD_FORMAT_DIALECT_H
#include "cmd/pd-format/shared/export.h"

struct dialect {
	const char *row_start, *separator, *row_end, *no_value;
	void (*add_text)(struct buffer *out, const char *text);
	bool keyed; /* each value follows its column's name and a colon */
};

void dialect_add_names(const struct dialect *dialect, const struct table *table,
		       struct buffer *out);
bool dialect_write_rows(const struct dialect *dialect, const struct table *table,
			struct output *out, struct error *err);

#endif
