/* What to do about a label that no sample has. pd's own labels each need some flag or stage. */
#ifndef PD_LABEL_CURES_H
#define PD_LABEL_CURES_H
#include "common/base/alloc.h"

/* The text of the note for a label, whose name is without its @. The caller frees it. */
char *label_absence(const char *name);

#endif
