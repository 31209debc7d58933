#include "cmd/pd-decode/file/expand.h"

#include <limits.h>

#include "common/io/compression.h"

/* Four times what `xz -9` needs, and twice the window of `zstd --ultra -22` or `--long`. */
#define WINDOW_LOG_MOST 28
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

struct step {
	size_t taken, made;
	bool failed, window_too_large;
};

struct expander {
	struct step (*step)(struct expander *expander, const struct cursor *in, bool last,
			    uint8_t *out, size_t room);
	bool at_boundary; /* the input may end here */
	const char *fault;
	z_stream gzip;
	lzma_stream xz;
	ZSTD_DStream *zstd;
};

static struct step step_gzip(struct expander *expander, const struct cursor *in, bool last,
			     uint8_t *out, size_t room)
{
	(void)last;
	z_stream *stream = &expander->gzip;
	if (expander->at_boundary) {
		if (!in->left)
			return (struct step){ 0 };
		inflateReset(stream);
	}
	stream->next_in = in->at;
	stream->avail_in = in->left < UINT_MAX ? in->left : UINT_MAX;
	stream->next_out = out;
	stream->avail_out = room < UINT_MAX ? room : UINT_MAX;
	int status = checked_zlib(inflate(stream, Z_NO_FLUSH));
	expander->at_boundary = status == Z_STREAM_END;
	return (struct step){
		.taken = stream->next_in - in->at,
		.made = stream->next_out - out,
		.failed = status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR,
	};
}

static struct step step_xz(struct expander *expander, const struct cursor *in, bool last,
			   uint8_t *out, size_t room)
{
	lzma_stream *stream = &expander->xz;
	if (expander->at_boundary)
		return (struct step){ 0 };
	stream->next_in = in->at;
	stream->avail_in = in->left;
	stream->next_out = out;
	stream->avail_out = room;
	lzma_ret status = checked_lzma(lzma_code(stream, last ? LZMA_FINISH : LZMA_RUN));
	expander->at_boundary = status == LZMA_STREAM_END;
	return (struct step){
		.taken = in->left - stream->avail_in,
		.made = room - stream->avail_out,
		.failed =
			status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR,
		.window_too_large = status == LZMA_MEMLIMIT_ERROR,
	};
}

/* NOLINTBEGIN(readability-non-const-parameter): `out` is written through `to`. */
static struct step step_zstd(struct expander *expander, const struct cursor *in, bool last,
			     uint8_t *out, size_t room)
{
	(void)last;
	ZSTD_inBuffer from = { .src = in->at, .size = in->left };
	ZSTD_outBuffer to = { .dst = out, .size = room };
	size_t status = checked_zstd(ZSTD_decompressStream(expander->zstd, &to, &from));
	if (from.pos || to.pos)
		expander->at_boundary = status == 0;
	return (struct step){
		.taken = from.pos,
		.made = to.pos,
		.failed = ZSTD_isError(status),
		.window_too_large =
			ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge,
	};
}
/* NOLINTEND(readability-non-const-parameter) */

struct expander *expander_new(const uint8_t *start, size_t size)
{
	if (size < EXPAND_MAGIC_SIZE)
		return NULL;
	struct expander *expander = xcalloc(1, sizeof(*expander));
	bool ready;
	if (!memcmp(start, "\x1f\x8b", 2)) {
		expander->step = step_gzip;
		ready = inflateInit2(&expander->gzip, GZIP_WINDOW_BITS) == Z_OK;
	} else if (!memcmp(start, "\xfd\x37\x7a\x58\x5a", 6)) {
		expander->step = step_xz;
		ready = lzma_stream_decoder(&expander->xz, 1ULL << WINDOW_LOG_MOST,
					    LZMA_CONCATENATED) == LZMA_OK;
	} else if (!memcmp(start, "\x28\xb5\x2f\xfd", 4) || !memcmp(start, "\x50\x2a\x4d\x18", 4)) {
		/* The second is the skippable frame with which pzstd starts. */
		expander->step = step_zstd;
		expander->zstd = zstd_stream_new();
		ready = !ZSTD_isError(ZSTD_DCtx_setParameter(expander->zstd, ZSTD_d_windowLogMax,
							     WINDOW_LOG_MOST));
	} else {
		free(expander);
		return NULL;
	}
	if (!ready)
		out_of_memory();
	return expander;
}

void expander_free(struct expander *expander)
{
	if (!expander)
		return;
	if (expander->step == step_gzip)
		inflateEnd(&expander->gzip);
	lzma_end(&expander->xz);
	ZSTD_freeDStream(expander->zstd);
	free(expander);
}

size_t expander_run(struct expander *expander, struct cursor *in, bool last, uint8_t *out,
		    size_t room)
{
	if (expander->fault)
		return 0;
	struct step step = expander->step(expander, in, last, out, room);
	cursor_take(in, step.taken);
	if (step.window_too_large)
		expander->fault =
			"the compressed file asks for more memory than the limit of 256 MiB";
	else if (step.failed || (in->left && !step.taken && !step.made))
		expander->fault = "the compressed file is corrupt";
	else if (last && !step.made && !expander->at_boundary)
		expander->fault = "the compressed file is cut short";
	return step.made;
}

const char *expander_fault(const struct expander *expander)
{
	return expander->fault;
}
