/* What a table's columns hold. A table declares that on its #types line. Where one does not, as
 * those of the first release and of most scripts, it follows from the columns' names or their
 * cells. */
#ifndef PD_COLUMNS_H
#define PD_COLUMNS_H
#include "common/table/table.h"

/* Adds some of the columns that pd's tools write, by name: "overhead samples period". */
void table_add_standard_columns(struct table *table, const char *names);

/* Appends a tab and NAME=KIND:UNIT. */
void column_write_type(const struct table *table, const struct column *column, struct buffer *out);
/* For a table that has been read, with the fields of its #types line or NULL: gives each column its
 * type. */
void table_settle_types(struct table *table, char *types);
/* The title of one of pd's own columns; otherwise NULL. */
const char *standard_title(const struct column *column);
/* For people. It lasts as long as the table, or else lies in `room`. */
const char *column_title(const struct column *column, struct buffer *room);

/* Whether the table compares two profiles. */
bool table_is_diff(const struct table *table);
/* Whether the rows are keys followed by the nodes of their call trees. */
bool table_has_trees(const struct table *table);
/* Whether the rows go by key, as a histogram's do, and not heaviest first. */
bool table_is_in_key_order(const struct table *table);
/* The column that says which rows are heaviest, or NO_COLUMN. */
int table_weight_column(const struct table *table);
/* The value of a `depth` cell; 0, that of a key's row, if there is none. */
size_t table_depth(const struct table *table, size_t row, int depth_column);

/* Appends "3.00 ms". */
void describe_duration(struct buffer *out, uint64_t nanoseconds);
/* Appends "12 samples, period 3000000", and the unit if there is one: " ns (3.00 ms)". */
void describe_weight(struct buffer *out, uint64_t samples, uint64_t period, const char *unit);
/* Appends the event's name and its weight. */
void describe_total(struct buffer *out, const struct table *table, const struct table_total *total);

#endif
