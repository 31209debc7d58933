/* Compresses bytes into an output as one gzip member. */
#ifndef PD_FORMAT_GZIP_H
#define PD_FORMAT_GZIP_H
#include "common/io/output.h"

struct gzip;

/* Borrows the output. */
struct gzip *gzip_new(struct output *out);
void gzip_free(struct gzip *gzip);
DEFINE_AUTO(gzip)

/* Compresses and empties `plain` if it has grown large. */
bool gzip_drain(struct gzip *gzip, struct buffer *plain, struct error *err);
bool gzip_finish(struct gzip *gzip, struct buffer *plain, struct error *err);

#endif
