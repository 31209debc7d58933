/* Buffered output that remembers its first failure, so writers check once, at the end.
 * A named file appears whole or not at all, and is compressed if its name ends in .zst, .gz or .xz.
 * A closed pipe ends the process quietly. */
#ifndef PD_OUTPUT_H
#define PD_OUTPUT_H
#include <sys/uio.h>

#include "common/base/buffer.h"
#include "common/base/error.h"

struct output;

/* NULL or "-" is standard output. */
struct output *output_open(const char *path, struct error *err);
/* Without a successful output_commit(), a named file is left as it was. */
void output_free(struct output *out);
DEFINE_AUTO(output)

/* If the stage fails before output_commit(), what it has written ends with this line, which is
 * borrowed. For text, where a missing end may just as well be the work of `head`. */
void output_mark_failure_with(struct output *out, const char *line);
/* Runs the guard before each write. If it fails, nothing more goes out. */
void output_guard(struct output *out, struct hook guard);
/* Before the first write of a format that is gzipped in itself, so that a .gz is not so twice. */
void output_expect_gzip(struct output *out);
/* A closed pipe then swallows the rest, for a stage whose exit status is a verdict. */
void output_outlive_reader(struct output *out);

/* Append to this buffer, which lasts as long as the output, and call output_drain() now and then.
 */
struct buffer *output_buffer(struct output *out);
/* Writes the buffer if it has grown large. False once any write has failed. */
bool output_drain(struct output *out, struct error *err);
bool output_flush(struct output *out, struct error *err);
/* As output_flush(), but what a full pipe will not take yet is kept, up to a few megabytes, so that
 * this stage works on while the next is loading symbols. After that overflows, nothing is kept. */
bool output_offer(struct output *out, struct error *err);
/* Flushes, and puts a named file in place or closes a pipe. Nothing may be written after it. */
bool output_commit(struct output *out, struct error *err);

/* Writes `parts` now, ahead of whatever is in the buffer, and may change the array. With `lend`, a
 * pipe takes the pages instead of a copy, so they must be those of a file that never changes. */
bool output_write_parts(struct output *out, struct iovec *parts, size_t count, bool lend,
			struct error *err);

/* The descriptor, or -1 if bytes cannot go to it as they are. */
int output_fd(const struct output *out);
bool output_is_pipe(const struct output *out);
bool output_is_terminal(const struct output *out);

#endif
