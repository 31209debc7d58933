/* The formats for tables, other than the aligned report. Each leaves the output uncommitted. */
#ifndef PD_FORMAT_TABLES_EXPORT_H
#define PD_FORMAT_TABLES_EXPORT_H
#include "common/table/table.h"

bool table_export_csv(const struct table *table, struct output *out, struct error *err);
bool table_export_json(const struct table *table, struct output *out, struct error *err);
bool table_export_markdown(const struct table *table, struct output *out, struct error *err);

#endif
