#ifndef PD_WARNINGS_H
#define PD_WARNINGS_H
#include "common/sample/dictionary.h"

/* Tells a warning that several stages of one pipeline may have, unless this stage or an earlier one
 * has told it. A note of kind NOTE_TOLD carries that fact downstream, so call this only
 * once the input has ended. */
void warn_once(struct dictionary *dict, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
