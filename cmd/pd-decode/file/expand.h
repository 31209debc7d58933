/* Expands a file that was compressed whole, with gzip, xz or zstd. */
#ifndef PD_DECODE_EXPAND_H
#define PD_DECODE_EXPAND_H
#include "common/base/cursor.h"

#define EXPAND_MAGIC_SIZE 6

struct expander;

/* NULL if the input does not start as one of those formats does. */
struct expander *expander_new(const uint8_t *start, size_t size);
void expander_free(struct expander *expander);

/* Consumes some of `in`, and returns how many bytes it wrote. Once the input has ended, call it
 * with an empty cursor and `last` until it returns 0. */
size_t expander_run(struct expander *expander, struct cursor *in, bool last, uint8_t *out,
		    size_t room);

/* Why expansion stopped for good, or NULL. */
const char *expander_fault(const struct expander *expander);

#endif
