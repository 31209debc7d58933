/* Compresses what is written to a file whose name ends in .zst, .gz or .xz. */
#ifndef PD_COMPRESS_H
#define PD_COMPRESS_H
#include "common/base/buffer.h"

struct compressor;

/* NULL if the name has none of those endings. */
struct compressor *compressor_for(const char *path);
void compressor_free(struct compressor *compressor);

/* Takes all the bytes, and appends whatever is ready to `out`. With `last`, that is all the rest.
 */
void compressor_run(struct compressor *compressor, const void *bytes, size_t size, bool last,
		    struct buffer *out);

#endif
