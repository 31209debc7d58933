/* Passes on the status of a compression library, unless that is a lack of memory, which a caller
 * must not take for damage. */
#ifndef PD_CODEC_STATUS_H
#define PD_CODEC_STATUS_H
#include <lzma.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "common/base/alloc.h"

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

static inline int checked_zlib(int status)
{
	if (status == Z_MEM_ERROR)
		out_of_memory();
	return status;
}

static inline lzma_ret checked_lzma(lzma_ret status)
{
	if (status == LZMA_MEM_ERROR)
		out_of_memory();
	return status;
}

static inline size_t checked_zstd(size_t status)
{
	if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
		out_of_memory();
	return status;
}

static inline ZSTD_DStream *zstd_stream_new(void)
{
	ZSTD_DStream *stream = ZSTD_createDStream();
	if (!stream)
		out_of_memory();
	return stream;
}

#endif
