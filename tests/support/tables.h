/* Tables in memory, for unit tests and fuzz targets. */
#ifndef PD_TEST_TABLES_H
#define PD_TEST_TABLES_H
#include "common/table/table.h"

/* NULL if the bytes are no table. */
struct table *table_from_bytes(const void *bytes, size_t size);
/* What reading the table's text gives. */
struct table *table_write_and_read(const struct table *table);
/* A row of nothing but empty cells is written with no value in the first, and may differ so. */
bool tables_are_equal(const struct table *a, const struct table *b);

#endif
