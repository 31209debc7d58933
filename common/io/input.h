/* A buffered input file or pipe that can tell what it holds. Sample streams and tables are both
 * read through it, and may be compressed with gzip, xz or zstd. */
#ifndef PD_INPUT_H
#define PD_INPUT_H
#include "common/base/buffer.h"
#include "common/base/error.h"

struct input;

enum input_kind {
	INPUT_BINARY_SAMPLES,
	INPUT_TEXT_SAMPLES,
	INPUT_TABLE,
};

/* "-" is standard input. Fails, saying what to run instead, on input that is empty, or is a
 * perf.data, `perf script` text or anything else that is not ours. */
struct input *input_open(const char *path, struct error *err);
/* The same for a descriptor, which the input then owns. */
struct input *input_from_fd(int fd, const char *name, struct error *err);
/* The same for bytes that another module holds. `read` gives 0 at the end, and on an error. */
struct byte_feed {
	size_t (*read)(void *context, uint64_t offset, void *to, size_t size, struct error *err);
	void *context;
};
struct input *input_from_feed(struct byte_feed feed, const char *name, struct error *err);
void input_free(struct input *in);
DEFINE_AUTO(input)

enum input_kind input_kind(const struct input *in);
/* For messages: the path, or "standard input". */
const char *input_name(const struct input *in);

/* Runs the hook, at most ten times a second, while waiting for a pipe that has nothing to give.
 * If it fails, so does the read. */
void input_on_idle(struct input *in, struct hook hook);

/* Whether it is a regular file, and so can be rewound as it is. */
bool input_is_file(const struct input *in);
/* Makes it one, by copying it to a temporary file. Nothing may have been taken yet. */
bool input_spool(struct input *in, struct error *err);
/* Goes back to where a file was when it was opened. */
bool input_rewind(struct input *in, struct error *err);

/* The next line that is not blank, without its line end or a byte-order mark. The caller may
 * change it; it lasts until the next call. NULL at the end, or on an error, which
 * TEXT_FAILURE_MARK is. */
char *input_line(struct input *in, struct error *err);
uint64_t input_line_number(const struct input *in);
/* Sets "NAME:LINE: message" about the last line read, or "NAME: byte N: message" in binary. */
void input_error(const struct input *in, struct error *err, const char *format, ...)
	PRINTF_LIKE(3, 4);
#define input_fail(in, err, ...) (input_error(in, err, __VA_ARGS__), false)

/* The next `size` bytes, which last until the next call.
 * NULL on an error, or, without one, if the input ends first. */
const uint8_t *input_take(struct input *in, size_t size, struct error *err);

/* What has been read but not yet taken. This is public so that taking it can be inlined. */
struct input_bytes {
	struct buffer buffer;
	size_t taken;
};

/* It lasts as long as the input. */
struct input_bytes *input_bytes(struct input *in);

static inline const uint8_t *input_take_quickly(struct input *in, struct input_bytes *bytes,
						size_t size, struct error *err)
{
	if (unlikely(bytes->buffer.size - bytes->taken < size))
		return input_take(in, size, err);
	bytes->taken += size;
	return (const uint8_t *)bytes->buffer.bytes + bytes->taken - size;
}

/* Whether no byte is left. Waits until that is known. */
bool input_at_end(struct input *in, struct error *err);

/* These consume `size` bytes of bulk data, and fail as input_take() does. */
bool input_copy(struct input *in, void *to, size_t size, struct error *err);
bool input_skip(struct input *in, size_t size, struct error *err);
struct output;
bool input_forward(struct input *in, struct output *to, size_t size, struct error *err);

#endif
