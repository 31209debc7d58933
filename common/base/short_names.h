/* Shorter forms of demangled C++, Rust and D names, made by dropping their lists of template
 * arguments and parameters. Other names pass through. */
#ifndef PD_SHORT_NAMES_H
#define PD_SHORT_NAMES_H
#include "common/base/buffer.h"

#define ANONYMOUS_NAMESPACE "(anonymous namespace)"

/* Appends the name without any such list. */
void short_name(struct buffer *out, const char *name);
/* The same, and without its return type or the compiler's " [clone .cold]" either. */
void bare_name(struct buffer *out, const char *name);
/* Appends it with `ellipsis` for the contents of the lists that lie within `kept` others. */
void elided_name(struct buffer *out, const char *name, size_t kept, const char *ellipsis);

#endif
