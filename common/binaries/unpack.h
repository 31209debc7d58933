/* Undoes gzip, xz or zstd on bytes that are all in memory. */
#ifndef PD_UNPACK_H
#define PD_UNPACK_H
#include "common/base/buffer.h"

/* Far above any symbol list or kernel module; it stops a small file from filling memory. */
#define UNPACK_LIMIT ((size_t)1 << 30)

bool is_packed(const void *bytes, size_t size);
/* Appends to `out`. False if the bytes are not packed, are damaged or pass UNPACK_LIMIT. */
bool unpack(const void *bytes, size_t size, struct buffer *out);

#endif
