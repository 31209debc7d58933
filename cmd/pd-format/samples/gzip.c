#include "cmd/pd-format/samples/gzip.h"

#include <zlib.h>

#define PIECE_SIZE ((size_t)1 << 16)
#define WINDOW_WITH_GZIP_HEADER (MAX_WBITS + 16)
#define USUAL_MEMORY_LEVEL 8

struct gzip {
	z_stream stream;
	struct output *out;
};

struct gzip *gzip_new(struct output *out)
{
	struct gzip *gzip = xcalloc(1, sizeof(*gzip));
	gzip->out = out;
	/* If this fails, so does the first deflate(), which reports it. */
	deflateInit2(&gzip->stream, Z_BEST_SPEED, Z_DEFLATED, WINDOW_WITH_GZIP_HEADER,
		     USUAL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
	return gzip;
}

void gzip_free(struct gzip *gzip)
{
	if (gzip)
		deflateEnd(&gzip->stream);
	free(gzip);
}

static bool compress_piece(struct gzip *gzip, char *bytes, size_t size, int flush,
			   struct error *err)
{
	struct buffer *packed = output_buffer(gzip->out);
	gzip->stream.next_in = (Bytef *)bytes;
	gzip->stream.avail_in = size;
	do {
		gzip->stream.next_out = (Bytef *)buffer_room(packed, PIECE_SIZE);
		gzip->stream.avail_out = PIECE_SIZE;
		if (deflate(&gzip->stream, flush) == Z_STREAM_ERROR)
			return fail(err, "zlib could not compress the output");
		packed->size += PIECE_SIZE - gzip->stream.avail_out;
	} while (!gzip->stream.avail_out);
	return output_drain(gzip->out, err);
}

static bool compress_all(struct gzip *gzip, struct buffer *plain, struct error *err)
{
	for (size_t at = 0; at < plain->size; at += PIECE_SIZE) {
		const size_t size = plain->size - at < PIECE_SIZE ? plain->size - at : PIECE_SIZE;
		if (!compress_piece(gzip, plain->bytes + at, size, Z_NO_FLUSH, err))
			return false;
	}
	plain->size = 0;
	return true;
}

bool gzip_drain(struct gzip *gzip, struct buffer *plain, struct error *err)
{
	return plain->size < PIECE_SIZE || compress_all(gzip, plain, err);
}

bool gzip_finish(struct gzip *gzip, struct buffer *plain, struct error *err)
{
	return compress_all(gzip, plain, err) && compress_piece(gzip, NULL, 0, Z_FINISH, err);
}
