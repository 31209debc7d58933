/* The colours of a flame graph of running and waiting. A box is warm for the part of its width that
 * was spent running, and cold for the rest. Its shade is the percentage that is cold. */
#ifndef PD_FORMAT_WAITS_H
#define PD_FORMAT_WAITS_H
#include "cmd/pd-format/flame/boxes.h"

/* 0 or 100 only if the box has none of the other. */
unsigned waits_shade(const struct flame *flame, const struct box *box);
/* Appends the rules and gradients of the classes w0 to w100, as far as they are used. */
void waits_add_styles(const struct flame *flame, struct buffer *out);
/* Appends "running 1.00 ms (25.00%), waiting 3.00 ms (75.00%)". */
void waits_describe(const struct flame *flame, const struct box *box, struct buffer *out);

#endif
