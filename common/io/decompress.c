#include "common/io/decompress.h"

#include <limits.h>

#include "common/io/codec_status.h"

/* Four times what `xz -9` needs, and twice the window of `zstd --ultra -22` or `--long`. */
#define WINDOW_LOG_MOST 28
/* Far above any symbol list or kernel module; it stops a small file from filling memory. */
#define WHOLE_SIZE_MOST ((size_t)1 << 30)
#define ZSTD_DEFAULT_WINDOW_LOG 27
#define CHUNK_SIZE ((size_t)256 << 10)

enum codec {
	CODEC_NONE,
	CODEC_GZIP,
	CODEC_XZ,
	CODEC_ZSTD,
	CODEC_PZSTD, /* zstd that starts with a skippable frame */
};

/* What one call of a library did. */
struct chunk {
	size_t taken, made;
	bool failed, window_too_large;
};

struct decompressor {
	struct chunk (*run)(struct decompressor *decompressor, const struct cursor *in, bool last,
			    uint8_t *out, size_t room);
	bool at_boundary; /* the input may end here */
	const char *fault;
	z_stream gzip;
	lzma_stream xz;
	ZSTD_DStream *zstd;
};

static struct chunk run_gzip(struct decompressor *decompressor, const struct cursor *in, bool last,
			     uint8_t *out, size_t room)
{
	(void)last;
	z_stream *stream = &decompressor->gzip;
	if (decompressor->at_boundary) {
		if (!in->left)
			return (struct chunk){ 0 };
		inflateReset(stream);
	}
	stream->next_in = in->at;
	stream->avail_in = in->left < UINT_MAX ? in->left : UINT_MAX;
	stream->next_out = out;
	stream->avail_out = room < UINT_MAX ? room : UINT_MAX;
	int status = checked_zlib(inflate(stream, Z_NO_FLUSH));
	decompressor->at_boundary = status == Z_STREAM_END;
	return (struct chunk){
		.taken = stream->next_in - in->at,
		.made = stream->next_out - out,
		.failed = status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR,
	};
}

static struct chunk run_xz(struct decompressor *decompressor, const struct cursor *in, bool last,
			   uint8_t *out, size_t room)
{
	lzma_stream *stream = &decompressor->xz;
	if (decompressor->at_boundary)
		return (struct chunk){ 0 };
	stream->next_in = in->at;
	stream->avail_in = in->left;
	stream->next_out = out;
	stream->avail_out = room;
	lzma_ret status = checked_lzma(lzma_code(stream, last ? LZMA_FINISH : LZMA_RUN));
	decompressor->at_boundary = status == LZMA_STREAM_END;
	return (struct chunk){
		.taken = in->left - stream->avail_in,
		.made = room - stream->avail_out,
		.failed =
			status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR,
		.window_too_large = status == LZMA_MEMLIMIT_ERROR,
	};
}

/* NOLINTBEGIN(readability-non-const-parameter): `out` is written through `to`. */
static struct chunk run_zstd(struct decompressor *decompressor, const struct cursor *in, bool last,
			     uint8_t *out, size_t room)
{
	(void)last;
	ZSTD_inBuffer from = { .src = in->at, .size = in->left };
	ZSTD_outBuffer to = { .dst = out, .size = room };
	size_t status = checked_zstd(ZSTD_decompressStream(decompressor->zstd, &to, &from));
	if (from.pos || to.pos)
		decompressor->at_boundary = status == 0;
	return (struct chunk){
		.taken = from.pos,
		.made = to.pos,
		.failed = ZSTD_isError(status),
		.window_too_large =
			ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge,
	};
}
/* NOLINTEND(readability-non-const-parameter) */

static enum codec codec_of(const void *start, size_t size)
{
	if (size < COMPRESSION_MAGIC_SIZE)
		return CODEC_NONE;
	if (!memcmp(start, "\x1f\x8b", 2))
		return CODEC_GZIP;
	if (!memcmp(start, "\xfd\x37\x7a\x58\x5a", 6))
		return CODEC_XZ;
	if (!memcmp(start, "\x28\xb5\x2f\xfd", 4))
		return CODEC_ZSTD;
	return !memcmp(start, "\x50\x2a\x4d\x18", 4) ? CODEC_PZSTD : CODEC_NONE;
}

static struct decompressor *open_codec(enum codec codec, uint64_t xz_memory, int zstd_window_log)
{
	if (codec == CODEC_NONE)
		return NULL;
	struct decompressor *decompressor = xcalloc(1, sizeof(*decompressor));
	bool ready;
	if (codec == CODEC_GZIP) {
		decompressor->run = run_gzip;
		ready = inflateInit2(&decompressor->gzip, GZIP_WINDOW_BITS) == Z_OK;
	} else if (codec == CODEC_XZ) {
		decompressor->run = run_xz;
		ready = lzma_stream_decoder(&decompressor->xz, xz_memory, LZMA_CONCATENATED) ==
			LZMA_OK;
	} else {
		decompressor->run = run_zstd;
		decompressor->zstd = zstd_stream_new();
		ready = !ZSTD_isError(ZSTD_DCtx_setParameter(decompressor->zstd,
							     ZSTD_d_windowLogMax, zstd_window_log));
	}
	if (!ready)
		out_of_memory();
	return decompressor;
}

struct decompressor *decompressor_new(const uint8_t *start, size_t size)
{
	return open_codec(codec_of(start, size), 1ULL << WINDOW_LOG_MOST, WINDOW_LOG_MOST);
}

void decompressor_free(struct decompressor *decompressor)
{
	if (!decompressor)
		return;
	if (decompressor->run == run_gzip)
		inflateEnd(&decompressor->gzip);
	lzma_end(&decompressor->xz);
	ZSTD_freeDStream(decompressor->zstd);
	free(decompressor);
}

size_t decompressor_run(struct decompressor *decompressor, struct cursor *in, bool last,
			uint8_t *out, size_t room)
{
	if (decompressor->fault)
		return 0;
	const struct chunk chunk = decompressor->run(decompressor, in, last, out, room);
	cursor_take(in, chunk.taken);
	if (chunk.window_too_large)
		decompressor->fault =
			"the compressed file asks for more memory than the limit of 256 MiB";
	else if (chunk.failed || (in->left && !chunk.taken && !chunk.made))
		decompressor->fault = "the compressed file is corrupt";
	else if (last && !chunk.made && !decompressor->at_boundary)
		decompressor->fault = "the compressed file is cut short";
	return chunk.made;
}

const char *decompressor_fault(const struct decompressor *decompressor)
{
	return decompressor->fault;
}

bool is_compressed(const void *bytes, size_t size)
{
	const enum codec codec = codec_of(bytes, size);
	return codec != CODEC_NONE && codec != CODEC_PZSTD;
}

bool decompress_all(const void *bytes, size_t size, struct buffer *out)
{
	if (!is_compressed(bytes, size))
		return false;
	AUTO(decompressor) *decompressor =
		open_codec(codec_of(bytes, size), WHOLE_SIZE_MOST, ZSTD_DEFAULT_WINDOW_LOG);
	struct cursor in = cursor_over(bytes, size);
	while (!decompressor->fault && out->size < WHOLE_SIZE_MOST) {
		uint8_t *room = (uint8_t *)buffer_room(out, CHUNK_SIZE);
		out->size += decompressor_run(decompressor, &in, true, room, CHUNK_SIZE);
		if (decompressor->at_boundary && !in.left)
			return !decompressor->fault;
	}
	return false;
}
