/* What the columns that pd's tools write mean, and a fair guess for anybody else's. */
#ifndef PD_COLUMNS_H
#define PD_COLUMNS_H
#include "common/table/table.h"

enum column_kind {
	COLUMN_TEXT, /* even where it looks like a number: a thread may be called 123 */
	COLUMN_NUMBER,
	COLUMN_PERCENT,
	COLUMN_SHARE, /* a percentage of the whole profile, so a large one is hot */
};

struct column_traits {
	const char *title; /* for people */
	enum column_kind kind;
};

/* NULL for a name that no tool of ours writes. */
const struct column_traits *known_column(const char *name);
/* An unknown column holds numbers if every value in it is one. */
struct column_traits column_traits(const struct table *table, int column);

/* Whether the text is a number as JSON spells them, but for a leading "+". */
bool is_plain_number(const char *text);

/* Whether the table compares two profiles. */
bool table_is_diff(const struct table *table);
/* Whether the rows are keys followed by the nodes of their call trees. */
bool table_has_trees(const struct table *table);
/* The value of a `depth` cell; 0, that of a key's row, if there is none. */
size_t table_depth(const struct table *table, size_t row, int depth_column);

/* Appends "12 samples, period 3000000", and " ns (3.00 ms)" if that is its unit. */
void describe_weight(struct buffer *out, uint64_t samples, uint64_t period, bool nanoseconds);
/* Appends the event's name and its weight. */
void describe_total(struct buffer *out, const struct table *table, const struct table_total *total);

#endif
