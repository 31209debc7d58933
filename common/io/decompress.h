/* Decompresses a file that was compressed whole with gzip, xz or zstd, piece by piece or all at
 * once. Its first bytes tell the format. Files that were joined end to end count as one. */
#ifndef PD_DECOMPRESS_H
#define PD_DECOMPRESS_H
#include "common/base/buffer.h"
#include "common/base/cursor.h"

#define COMPRESSION_MAGIC_SIZE 6

struct decompressor;

/* NULL if the input does not start as one of those formats does. */
struct decompressor *decompressor_new(const uint8_t *start, size_t size);
void decompressor_free(struct decompressor *decompressor);
DEFINE_AUTO(decompressor)

/* Consumes some of `in`, and returns how many bytes it wrote. Set `last` once no input follows
 * `in`, and call it until it returns 0 with `in` empty, or there is a fault. */
size_t decompressor_run(struct decompressor *decompressor, struct cursor *in, bool last,
			uint8_t *out, size_t room);
/* Why it stopped for good, or NULL. */
const char *decompressor_fault(const struct decompressor *decompressor);

/* Whether decompress_all() knows the format. */
bool is_compressed(const void *bytes, size_t size);
/* Appends to `out`. False if the bytes are not compressed, are damaged or give over 1 GiB. */
bool decompress_all(const void *bytes, size_t size, struct buffer *out);

#endif
