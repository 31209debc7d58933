/* Strings for JSON output. */
#ifndef PD_FORMAT_JSON_H
#define PD_FORMAT_JSON_H
#include "common/base/buffer.h"

/* Appends `text` in quotes, or null for NULL. JSON cannot hold a byte that is not UTF-8, so that
 * becomes the four characters \xNN. The result is safe on a terminal and in a <script> element. */
void json_add_string(struct buffer *out, const char *text);

#endif
