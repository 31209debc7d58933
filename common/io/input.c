#include "common/io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/process.h"
#include "common/base/text.h"
#include "common/io/decompress.h"
#include "common/io/output.h"
#include "common/io/sniff.h"
#include "common/io/spool.h"

#define READ_AHEAD ((size_t)128 << 10)
/* Bulk data that is read ahead gets copied, so stay close behind it. */
#define READ_AHEAD_NEAR_BULK ((size_t)8 << 10)
#define LONGEST_LINE ((size_t)256 << 20)
#define LONGEST_SNIFF ((size_t)64 << 20)
/* Soon enough for a person, and too seldom to break up the batches of a busy pipeline. */
#define IDLE_MILLISECONDS 100

struct input {
	int fd;
	struct byte_feed feed; /* if set, in place of the descriptor */
	int null_fd; /* /dev/null, once something has been skipped */
	char *name;
	enum input_kind kind;
	struct input_bytes held;
	size_t read_ahead;
	uint64_t bytes_read, line_number;
	bool ended, cannot_splice;
	/* If there is one, `held` and `bytes_read` are of what it makes from `packed`. */
	struct decompressor *decompressor;
	struct input_bytes packed;
	uint64_t packed_read;
	struct hook on_idle;
	uint64_t last_idle; /* in milliseconds */
};

static size_t available(const struct input *in)
{
	return in->held.buffer.size - in->held.taken;
}

/* Runs the hook each time that nothing arrives before it is due. A trickle does not put that off.
 */
static bool notice_idleness(struct input *in, struct error *err)
{
	while (in->on_idle.call && !in->feed.read) {
		const uint64_t now = clock_nanoseconds() / 1000000,
			       due = in->last_idle + IDLE_MILLISECONDS;
		struct pollfd ready = { .fd = in->fd, .events = POLLIN };
		if (poll(&ready, 1, due > now ? (int)(due - now) : 0) > 0)
			break;
		in->last_idle = due > now ? due : now;
		if (!hook_run(in->on_idle, err))
			return false;
	}
	return true;
}

/* Reads the bytes as they are stored, and counts them in `so_far`. */
static size_t read_stored(struct input *in, uint64_t *so_far, void *to, size_t size,
			  struct error *err)
{
	while (!in->ended && notice_idleness(in, err)) {
		const ssize_t got = in->feed.read ? (ssize_t)in->feed.read(in->feed.context,
									   *so_far, to, size, err)
						  : read(in->fd, to, size);
		if (got > 0) {
			*so_far += got;
			return got;
		}
		if (got < 0 && wait_to_retry(in->fd, POLLIN))
			continue;
		if (got < 0)
			error_set(err, "cannot read %s: %s%s", in->name, strerror(errno),
				  errno == EISDIR ? "; if it is a recording, give it to pd-decode"
						  : "");
		break;
	}
	in->ended = true;
	return 0;
}

static size_t read_expanded(struct input *in, void *to, size_t size, struct error *err)
{
	struct input_bytes *packed = &in->packed;
	while (!error_is_set(err)) {
		struct cursor rest = cursor_over(packed->buffer.bytes + packed->taken,
						 packed->buffer.size - packed->taken);
		const size_t made = decompressor_run(in->decompressor, &rest, in->ended, to, size);
		packed->taken = packed->buffer.size - rest.left;
		in->bytes_read += made;
		if (decompressor_fault(in->decompressor))
			error_set(err, "%s: %s", in->name, decompressor_fault(in->decompressor));
		else if (made || (in->ended && !rest.left))
			return made;
		else if (!rest.left) {
			packed->taken = packed->buffer.size = 0;
			packed->buffer.size = read_stored(in, &in->packed_read,
							  buffer_room(&packed->buffer, READ_AHEAD),
							  READ_AHEAD, err);
		}
	}
	return 0;
}

/* 0 at the end, or on an error. */
static size_t read_some(struct input *in, void *to, size_t size, struct error *err)
{
	return in->decompressor ? read_expanded(in, to, size, err)
				: read_stored(in, &in->bytes_read, to, size, err);
}

static bool fill(struct input *in, struct error *err)
{
	if (in->held.taken) {
		in->held.buffer.size = available(in);
		memmove(in->held.buffer.bytes, in->held.buffer.bytes + in->held.taken,
			in->held.buffer.size);
		in->held.taken = 0;
	}
	size_t got =
		read_some(in, buffer_room(&in->held.buffer, in->read_ahead), in->read_ahead, err);
	in->held.buffer.size += got;
	if (in->read_ahead < READ_AHEAD)
		in->read_ahead *= 2;
	return got > 0;
}

/* Reads the first bytes, and has them and the rest expanded if they are compressed. */
static bool start(struct input *in, struct error *err)
{
	while (available(in) < COMPRESSION_MAGIC_SIZE && fill(in, err))
		continue;
	in->decompressor = decompressor_new((const uint8_t *)in->held.buffer.bytes, available(in));
	if (in->decompressor) {
		SWAP(in->held, in->packed);
		SWAP(in->bytes_read, in->packed_read);
		in->cannot_splice = true;
		fill(in, err);
	}
	return !error_is_set(err);
}

static void stop_expanding(struct input *in)
{
	decompressor_free(TAKE(in->decompressor));
	in->packed.buffer.size = in->packed.taken = in->packed_read = 0;
}

static bool identify(struct input *in, struct error *err)
{
	for (bool more = start(in, err);;) {
		if (error_is_set(err))
			return false;
		if (!in->held.buffer.size)
			process_end_if_interrupted();
		bool whole = !more || in->held.buffer.size >= LONGEST_SNIFF;
		enum sniff_result result = sniff(in->held.buffer.bytes, in->held.buffer.size, whole,
						 in->name, &in->kind, err);
		if (result != SNIFF_NEEDS_MORE)
			return result == SNIFF_KNOWN;
		/* Doubling keeps the repeated looks linear. */
		size_t enough = in->held.buffer.size < READ_AHEAD ? 0 : 2 * in->held.buffer.size;
		while ((more = fill(in, err)) && in->held.buffer.size < enough)
			;
	}
}

struct input *input_from_feed(struct byte_feed feed, const char *name, struct error *err)
{
	AUTO(input) *in = xmalloc(sizeof(*in));
	*in = (struct input){ .fd = -1,
			      .feed = feed,
			      .null_fd = -1,
			      .name = xstrdup(name),
			      .read_ahead = READ_AHEAD,
			      .cannot_splice = true };
	return identify(in, err) ? TAKE(in) : NULL;
}

struct input *input_from_fd(int fd, const char *name, struct error *err)
{
	AUTO(input) *in = xmalloc(sizeof(*in));
	*in = (struct input){
		.fd = fd, .null_fd = -1, .name = xstrdup(name), .read_ahead = READ_AHEAD_NEAR_BULK
	};
	process_outlive_feeder(fd);
	return identify(in, err) ? TAKE(in) : NULL;
}

struct input *input_open(const char *path, struct error *err)
{
	bool standard = !strcmp(path, "-");
	const char *name = standard ? "standard input" : path;
	int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		error_set(err, "cannot read %s: %s", name, strerror(errno));
		return NULL;
	}
	return input_from_fd(fd, name, err);
}

void input_free(struct input *in)
{
	if (!in)
		return;
	if (in->fd >= 0)
		close(in->fd);
	if (in->null_fd >= 0)
		close(in->null_fd);
	buffer_release(&in->held.buffer);
	decompressor_free(in->decompressor);
	buffer_release(&in->packed.buffer);
	free(in->name);
	free(in);
}

enum input_kind input_kind(const struct input *in)
{
	return in->kind;
}

uint64_t input_line_number(const struct input *in)
{
	return in->line_number;
}

const char *input_name(const struct input *in)
{
	return in->name;
}

void input_on_idle(struct input *in, struct hook hook)
{
	in->on_idle = hook;
}

bool input_is_file(const struct input *in)
{
	struct stat status;
	return in->fd >= 0 && !fstat(in->fd, &status) && S_ISREG(status.st_mode);
}

bool input_spool(struct input *in, struct error *err)
{
	struct spool spool;
	if (!spool_open(&spool, in->name, err))
		return false;
	while (spool_add(&spool, in->held.buffer.bytes, in->held.buffer.size, err)) {
		in->held.buffer.size = 0;
		if (!fill(in, err))
			break;
	}
	if (in->fd >= 0)
		close(in->fd);
	in->fd = spool.fd;
	in->feed.read = NULL;
	stop_expanding(in);
	return !error_is_set(err) && input_rewind(in, err);
}

bool input_rewind(struct input *in, struct error *err)
{
	/* Standard input need not have been at the start of its file. */
	if (lseek(in->fd, -(off_t)(in->decompressor ? in->packed_read : in->bytes_read), SEEK_CUR) <
	    0)
		return fail(err, "cannot read %s again: %s", in->name, strerror(errno));
	in->bytes_read = in->line_number = in->held.buffer.size = in->held.taken = 0;
	in->ended = false;
	stop_expanding(in);
	return start(in, err);
}

void input_error(const struct input *in, struct error *err, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	AUTO_FREE char *message = xvasprintf(format, args);
	va_end(args);
	if (in->kind == INPUT_BINARY_SAMPLES)
		error_set(err, "%s: byte %" PRIu64 ": %s", in->name, in->bytes_read - available(in),
			  message);
	else
		error_set(err, "%s:%" PRIu64 ": %s", in->name, in->line_number, message);
}

static char *take_line(struct input *in, size_t *size, struct error *err)
{
	const char *newline;
	size_t searched = 0;
	while (!(newline = memchr(in->held.buffer.bytes + in->held.taken + searched, '\n',
				  available(in) - searched))) {
		searched = available(in);
		if (searched > LONGEST_LINE) {
			in->line_number++;
			input_error(in, err, "the line is longer than %zu MiB", LONGEST_LINE >> 20);
			return NULL;
		}
		if (!fill(in, err))
			break;
	}
	/* Ctrl-C stops a script between two stages in the middle of a line. */
	if (!available(in) || error_is_set(err) || (!newline && process_was_interrupted()))
		return NULL;
	char *line = in->held.buffer.bytes + in->held.taken;
	*size = newline ? (size_t)(newline - line) : available(in);
	in->held.taken += *size + (newline != NULL);
	in->line_number++;
	return line;
}

char *input_line(struct input *in, struct error *err)
{
	size_t size;
	for (char *line; (line = take_line(in, &size, err));) {
		while (size && line[size - 1] == '\r')
			size--;
		line[size] = '\0';
		if (strlen(line) != size) {
			input_error(in, err, "the line holds a zero byte, so it is not text");
			return NULL;
		}
		/* On any line, since files get joined with cat. */
		if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
			line += strlen(BYTE_ORDER_MARK);
		if (unlikely(*line == '#') &&
		    !strncmp(line, TEXT_FAILURE_MARK, strlen(TEXT_FAILURE_MARK))) {
			input_error(
				in, err,
				"an earlier stage failed, so the rest is missing; its message says why");
			return NULL;
		}
		if (unlikely(*line == '"') && strstr(line, "\"\t\"") &&
		    strchr(line, '\0')[-1] == '"') {
			input_error(in, err, "the line " QUOTED_FIELDS);
			return NULL;
		}
		if (line[strspn(line, " \t")])
			return line;
	}
	return NULL;
}

struct input_bytes *input_bytes(struct input *in)
{
	return &in->held;
}

const uint8_t *input_take(struct input *in, size_t size, struct error *err)
{
	while (unlikely(available(in) < size))
		if (!fill(in, err))
			return NULL;
	in->held.taken += size;
	return (const uint8_t *)in->held.buffer.bytes + in->held.taken - size;
}

bool input_at_end(struct input *in, struct error *err)
{
	return !available(in) && !fill(in, err);
}

/* Takes the part of some bulk data that is in the buffer already. */
static struct iovec take_buffered(struct input *in, size_t size)
{
	struct iovec part = { in->held.buffer.bytes + in->held.taken,
			      size < available(in) ? size : available(in) };
	in->held.taken += part.iov_len;
	in->read_ahead = READ_AHEAD_NEAR_BULK;
	return part;
}

bool input_copy(struct input *in, void *to, size_t size, struct error *err)
{
	struct iovec part = take_buffered(in, size);
	memcpy(to, part.iov_base, part.iov_len);
	for (size_t done = part.iov_len, got; done < size; done += got) {
		got = read_some(in, (char *)to + done, size - done, err);
		if (!got)
			return false;
	}
	return true;
}

/* Moves bytes without looking at them, and returns how many are left. Whatever stops it, the
 * caller goes on with read() and write(), which tell a real fault from a lack of support. */
static size_t splice_to(struct input *in, int fd, size_t size)
{
	while (size && fd >= 0 && !in->cannot_splice) {
		ssize_t moved = splice(in->fd, NULL, fd, NULL, size, 0);
		if (moved > 0) {
			in->bytes_read += moved;
			size -= moved;
		} else if (!moved || errno != EINTR) {
			in->cannot_splice = true;
		}
	}
	return size;
}

bool input_skip(struct input *in, size_t size, struct error *err)
{
	size -= take_buffered(in, size).iov_len;
	if (size && in->null_fd < 0 && !in->cannot_splice)
		in->null_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
	return input_take(in, splice_to(in, in->null_fd, size), err) != NULL;
}

bool input_forward(struct input *in, struct output *to, size_t size, struct error *err)
{
	struct iovec part = take_buffered(in, size);
	buffer_add(output_buffer(to), part.iov_base, part.iov_len);
	if (!output_flush(to, err))
		return false;
	size = splice_to(in, output_fd(to), size - part.iov_len);
	const uint8_t *rest = input_take(in, size, err);
	if (rest)
		buffer_add(output_buffer(to), rest, size);
	return rest != NULL;
}
