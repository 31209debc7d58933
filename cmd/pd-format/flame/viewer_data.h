/* What the viewer's scripts read in a flame graph: every name and every stack, however thin, so
 * that a zoom or a search misses nothing. stacks.js is the other side. */
#ifndef PD_FORMAT_VIEWER_DATA_H
#define PD_FORMAT_VIEWER_DATA_H
#include "cmd/pd-format/flame/boxes.h"

/* Writes the elements, and says how many frames the stacks have apart from those that they share.
 */
bool viewer_data_write(const struct flame *flame, struct output *out, size_t *frame_count,
		       struct error *err);

#endif
