/* Where a stream came from. An origin describes one recording, as NAME=VALUE facts that are escaped
 * and split by tabs, just as on the #origin line of a text stream. Stages pass on the facts that
 * they do not know. */
#ifndef PD_ORIGIN_H
#define PD_ORIGIN_H
#include "common/base/buffer.h"
#include "common/sample/remarks.h"

/* Appends a fact to an origin, unless the value is NULL or empty. */
void origin_add_fact(struct buffer *origin, const char *name, const char *value);
void origin_add_time(struct buffer *origin, const char *name, uint64_t nanoseconds);
/* Keeps an origin, unless it has no facts or is there already. The text may be untrusted. */
void remarks_add_origin(struct remarks *remarks, const char *origin);

/* Appends a line for each fact of each origin: its name, a tab, and its escaped value. */
void origins_list(const struct remarks *remarks, struct buffer *out);
/* Appends one line for people, without its end, or nothing if no origin is known. */
void origins_summarize(const struct remarks *remarks, struct buffer *out);

#endif
