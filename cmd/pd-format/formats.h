#ifndef PD_FORMAT_FORMATS_H
#define PD_FORMAT_FORMATS_H
#include "cmd/pd-format/shared/export.h"

/* Ends with NULL. One for tables and one for samples may share a name. */
extern const struct format *const FORMATS[];

#endif
