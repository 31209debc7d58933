#include "common/io/compress.h"

#include <limits.h>

#include "common/base/cursor.h"
#include "common/base/process.h"
#include "common/base/text.h"
#include "common/io/codec_status.h"

#define CHUNK_SIZE ((size_t)128 << 10)
/* Higher levels of these two would take many times as long as the rest of a pipeline. */
#define GZIP_LEVEL 3
#define XZ_PRESET 1
#define GZIP_MEMORY_LEVEL 8

struct compressor {
	/* Makes up to CHUNK_SIZE bytes, for which `out` has room. True if those end the file. */
	bool (*step)(struct compressor *compressor, struct cursor *in, bool last,
		     struct buffer *out);
	z_stream gzip;
	lzma_stream xz;
	ZSTD_CCtx *zstd;
};

/* Any bytes can be compressed, so only a broken library fails for another cause than memory. */
static void insist(bool worked)
{
	if (!worked)
		process_die("the compressing library failed");
}

static bool step_gzip(struct compressor *compressor, struct cursor *in, bool last,
		      struct buffer *out)
{
	z_stream *stream = &compressor->gzip;
	stream->next_in = in->at;
	stream->avail_in = in->left < UINT_MAX ? in->left : UINT_MAX;
	stream->next_out = (uint8_t *)out->bytes + out->size;
	stream->avail_out = CHUNK_SIZE;
	const int status = deflate(stream, last && in->left < UINT_MAX ? Z_FINISH : Z_NO_FLUSH);
	insist(status == Z_OK || status == Z_STREAM_END);
	cursor_take(in, stream->next_in - in->at);
	out->size += CHUNK_SIZE - stream->avail_out;
	return status == Z_STREAM_END;
}

static bool step_xz(struct compressor *compressor, struct cursor *in, bool last, struct buffer *out)
{
	lzma_stream *stream = &compressor->xz;
	stream->next_in = in->at;
	stream->avail_in = in->left;
	stream->next_out = (uint8_t *)out->bytes + out->size;
	stream->avail_out = CHUNK_SIZE;
	const lzma_ret status = checked_lzma(lzma_code(stream, last ? LZMA_FINISH : LZMA_RUN));
	insist(status == LZMA_OK || status == LZMA_STREAM_END);
	cursor_take(in, in->left - stream->avail_in);
	out->size += CHUNK_SIZE - stream->avail_out;
	return status == LZMA_STREAM_END;
}

static bool step_zstd(struct compressor *compressor, struct cursor *in, bool last,
		      struct buffer *out)
{
	ZSTD_inBuffer from = { .src = in->at, .size = in->left };
	ZSTD_outBuffer to = { .dst = out->bytes + out->size, .size = CHUNK_SIZE };
	const size_t held = checked_zstd(ZSTD_compressStream2(compressor->zstd, &to, &from,
							      last ? ZSTD_e_end : ZSTD_e_continue));
	insist(!ZSTD_isError(held));
	cursor_take(in, from.pos);
	out->size += to.pos;
	return last && !held;
}

struct compressor *compressor_for(const char *path)
{
	struct compressor *compressor = xcalloc(1, sizeof(*compressor));
	if (ends_with(path, ".gz")) {
		compressor->step = step_gzip;
		insist(checked_zlib(deflateInit2(&compressor->gzip, GZIP_LEVEL, Z_DEFLATED,
						 GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
						 Z_DEFAULT_STRATEGY)) == Z_OK);
	} else if (ends_with(path, ".xz")) {
		compressor->step = step_xz;
		insist(checked_lzma(lzma_easy_encoder(&compressor->xz, XZ_PRESET,
						      LZMA_CHECK_CRC64)) == LZMA_OK);
	} else if (ends_with(path, ".zst")) {
		compressor->step = step_zstd;
		compressor->zstd = ZSTD_createCCtx();
		if (!compressor->zstd)
			out_of_memory();
		/* Without a checksum, a flipped bit could pass for another name or period. */
		insist(!ZSTD_isError(
			ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1)));
	} else {
		free(TAKE(compressor));
	}
	return compressor;
}

void compressor_free(struct compressor *compressor)
{
	if (!compressor)
		return;
	if (compressor->step == step_gzip)
		deflateEnd(&compressor->gzip);
	lzma_end(&compressor->xz);
	ZSTD_freeCCtx(compressor->zstd);
	free(compressor);
}

void compressor_run(struct compressor *compressor, const void *bytes, size_t size, bool last,
		    struct buffer *out)
{
	struct cursor in = cursor_over(size ? bytes : "", size);
	for (bool ended = false; last ? !ended : in.left > 0;) {
		buffer_room(out, CHUNK_SIZE);
		ended = compressor->step(compressor, &in, last, out);
	}
}
