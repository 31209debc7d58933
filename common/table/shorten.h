/* Shorter forms of C++ and Rust names, for where the whole does not fit. Other names pass through.
 * Each replaces the contents of `out`. */
#ifndef PD_SHORTEN_H
#define PD_SHORTEN_H
#include "common/base/buffer.h"

/* Puts `ellipsis` in place of the template and parameter lists that lie within `kept` others. */
void shorten_brackets(struct buffer *out, const char *name, size_t size, size_t kept,
		      const char *ellipsis);
/* Drops those lists altogether, and a template's return type and the compiler's remarks. */
void shorten_to_name(struct buffer *out, const char *name, size_t size);

#endif
