#include "common/binaries/unpack.h"

#include <limits.h>

#include "common/io/compression.h"

#define STEP ((size_t)256 << 10)

typedef bool unpacker(const void *bytes, size_t size, struct buffer *out);

static bool unpack_gzip(const void *bytes, size_t size, struct buffer *out)
{
	z_stream stream = { .next_in = bytes, .avail_in = size };
	if (size > UINT_MAX || checked_zlib(inflateInit2(&stream, 16 + MAX_WBITS)) != Z_OK)
		return false;
	int status = Z_OK;
	while (status == Z_OK && out->size < UNPACK_LIMIT) {
		stream.next_out = (Bytef *)buffer_room(out, STEP);
		stream.avail_out = STEP;
		status = checked_zlib(inflate(&stream, Z_NO_FLUSH));
		out->size += STEP - stream.avail_out;
		if (status == Z_STREAM_END && stream.avail_in)
			status = inflateReset(&stream);
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END;
}

static bool unpack_xz(const void *bytes, size_t size, struct buffer *out)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status =
		checked_lzma(lzma_stream_decoder(&stream, UNPACK_LIMIT, LZMA_CONCATENATED));
	stream.next_in = bytes;
	stream.avail_in = size;
	while (status == LZMA_OK && out->size < UNPACK_LIMIT) {
		stream.next_out = (uint8_t *)buffer_room(out, STEP);
		stream.avail_out = STEP;
		status = checked_lzma(lzma_code(&stream, LZMA_FINISH));
		out->size += STEP - stream.avail_out;
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END;
}

static bool unpack_zstd(const void *bytes, size_t size, struct buffer *out)
{
	ZSTD_DCtx *context = zstd_stream_new();
	ZSTD_inBuffer from = { .src = bytes, .size = size };
	bool whole = false;
	while (!whole && out->size < UNPACK_LIMIT) {
		ZSTD_outBuffer to = { .dst = buffer_room(out, STEP), .size = STEP };
		size_t wanted = checked_zstd(ZSTD_decompressStream(context, &to, &from));
		out->size += to.pos;
		if (ZSTD_isError(wanted) || (wanted && from.pos == size && !to.pos))
			break;
		whole = !wanted && from.pos == size;
	}
	ZSTD_freeDCtx(context);
	return whole;
}

static unpacker *unpacker_for(const void *bytes, size_t size)
{
	if (size < 6)
		return NULL;
	if (memcmp(bytes, "\x1f\x8b", 2) == 0)
		return unpack_gzip;
	if (memcmp(bytes, "\3757zXZ", 6) == 0)
		return unpack_xz;
	return memcmp(bytes, "\x28\xb5\x2f\xfd", 4) == 0 ? unpack_zstd : NULL;
}

bool is_packed(const void *bytes, size_t size)
{
	return unpacker_for(bytes, size);
}

bool unpack(const void *bytes, size_t size, struct buffer *out)
{
	unpacker *chosen = unpacker_for(bytes, size);
	return chosen && chosen(bytes, size, out);
}
