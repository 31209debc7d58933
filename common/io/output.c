#include "common/io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/process.h"
#include "common/base/text.h"
#include "common/io/compress.h"

#define DRAIN_SIZE ((size_t)128 << 10)
/* The most that Linux gives an unprivileged user by default. */
#define PIPE_SIZE (1 << 20)

/* A pipe fills by whole pages, so it holds a little less than its size. */
#define PIPE_SLACK ((size_t)64 << 10)
#define BACKLOG_MOST ((size_t)4 << 20)

struct output {
	int fd;
	bool owns_fd, is_pipe, can_lend, outlives_reader;
	bool has_written;
	struct hook guard;
	const char *failure_line;
	int failure; /* an errno value */
	char *name;
	char *target; /* where a file goes on commit; NULL if it is written in place */
	char *temporary; /* its name until then */
	bool temporary_exists;
	struct buffer buffer;
	size_t pipe_size; /* 0 if no backlog is to be kept */
	struct buffer backlog; /* comes before all else */
	size_t backlog_sent;
	struct compressor *compressor; /* or NULL */
	struct buffer compressed;
};

/* A file without a name leaves nothing behind if we are killed. */
static int open_unnamed(const char *target)
{
	if (access("/proc/self/fd", F_OK))
		return -1;
	AUTO_FREE char *copy = xstrdup(target);
	return open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
}

static int open_named(struct output *out, const char *path)
{
	struct stat old;
	bool exists = !stat(path, &old);
	/* /dev/stdout and the like stand for a descriptor, whatever file is behind it. */
	if (exists && (!S_ISREG(old.st_mode) || !strncmp(path, "/dev/std", 8) ||
		       !strncmp(path, "/dev/fd/", 8)))
		return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (exists && access(path, W_OK))
		return -1;

	out->target = exists ? realpath(path, NULL) : xstrdup(path);
	if (!out->target)
		return -1;
	out->temporary = xasprintf("%s.%ld.tmp", out->target, (long)getpid());
	int fd = open_unnamed(out->target);
	if (fd < 0) {
		fd = open(out->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		out->temporary_exists = fd >= 0;
	}
	if (fd >= 0 && exists)
		fchmod(fd, old.st_mode & 0777);
	return fd;
}

struct output *output_open(const char *path, struct error *err)
{
	AUTO(output) *out = xcalloc(1, sizeof(*out));
	out->owns_fd = path && strcmp(path, "-");
	out->name = xstrdup(out->owns_fd ? path : "standard output");
	out->fd = out->owns_fd ? open_named(out, path) : STDOUT_FILENO;
	struct stat status;
	if (out->fd < 0 || fstat(out->fd, &status)) {
		error_set(err, "cannot write %s: %s", out->name, strerror(errno));
		return NULL;
	}
	out->compressor = out->owns_fd ? compressor_for(path) : NULL;
	out->is_pipe = S_ISFIFO(status.st_mode);
	out->can_lend = out->is_pipe && !out->compressor;
	if (out->can_lend && fcntl(out->fd, F_SETPIPE_SZ, PIPE_SIZE) >= PIPE_SIZE)
		out->pipe_size = PIPE_SIZE;
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	return TAKE(out);
}

void output_free(struct output *out)
{
	if (!out)
		return;
	process_set_dying_line(-1, NULL);
	if (out->failure_line && out->has_written)
		write_all(out->fd, out->failure_line, strlen(out->failure_line));
	if (out->owns_fd && out->fd >= 0)
		close(out->fd);
	if (out->temporary_exists)
		unlink(out->temporary);
	buffer_release(&out->buffer);
	buffer_release(&out->backlog);
	compressor_free(out->compressor);
	buffer_release(&out->compressed);
	free(out->name);
	free(out->target);
	free(out->temporary);
	free(out);
}

struct buffer *output_buffer(struct output *out)
{
	return &out->buffer;
}

void output_mark_failure_with(struct output *out, const char *line)
{
	/* What is compressed shows by itself that its end is missing. */
	if (out->compressor)
		return;
	out->failure_line = line;
	process_set_dying_line(out->fd, line);
}

void output_guard(struct output *out, struct hook guard)
{
	out->guard = guard;
}

void output_expect_gzip(struct output *out)
{
	if (ends_with(out->name, ".gz"))
		compressor_free(TAKE(out->compressor));
}

void output_outlive_reader(struct output *out)
{
	out->outlives_reader = true;
}

static bool check(const struct output *out, struct error *err)
{
	/* The reader has all that it wants, as after `head`, or has reported its own failure. */
	if (out->failure == EPIPE && !out->outlives_reader)
		_exit(EXIT_SUCCESS);
	if (out->failure && out->failure != EPIPE)
		return fail(err, "cannot write %s: %s", out->name, strerror(out->failure));
	return true;
}

static void write_parts(struct output *out, struct iovec *parts, size_t count, bool lend)
{
	while (count && !out->failure) {
		bool lending = lend && out->can_lend;
		int batch = count < IOV_MAX ? (int)count : IOV_MAX;
		ssize_t done = lending ? vmsplice(out->fd, parts, batch, 0)
				       : writev(out->fd, parts, batch);
		if (done < 0) {
			if (wait_to_retry(out->fd, POLLOUT))
				continue;
			/* Sandboxes may forbid vmsplice; any real fault will show again. */
			if (lending)
				out->can_lend = false;
			else
				out->failure = errno;
			continue;
		}
		out->has_written = true;
		for (; count && (size_t)done >= parts->iov_len; parts++, count--)
			done -= parts->iov_len;
		if (count) {
			parts->iov_base = (char *)parts->iov_base + done;
			parts->iov_len -= done;
		}
	}
}

static void write_compressed(struct output *out, const void *bytes, size_t size, bool last)
{
	out->compressed.size = 0;
	compressor_run(out->compressor, bytes, size, last, &out->compressed);
	struct iovec all = { out->compressed.bytes, out->compressed.size };
	write_parts(out, &all, all.iov_len ? 1 : 0, false);
}

static void write_backlog(struct output *out, size_t most)
{
	size_t waiting = out->backlog.size - out->backlog_sent;
	if (!waiting || !most)
		return;
	struct iovec part = { out->backlog.bytes + out->backlog_sent,
			      waiting < most ? waiting : most };
	out->backlog_sent += part.iov_len;
	write_parts(out, &part, 1, false);
	if (out->backlog_sent == out->backlog.size)
		out->backlog_sent = out->backlog.size = 0;
}

bool output_write_parts(struct output *out, struct iovec *parts, size_t count, bool lend,
			struct error *err)
{
	if (!hook_run(out->guard, err))
		return false;
	write_backlog(out, SIZE_MAX);
	for (size_t i = 0; out->compressor && i < count; i++)
		write_compressed(out, parts[i].iov_base, parts[i].iov_len, false);
	if (!out->compressor)
		write_parts(out, parts, count, lend);
	return check(out, err);
}

bool output_offer(struct output *out, struct error *err)
{
	int unread;
	size_t size = out->backlog.size + out->buffer.size;
	/* This reader is slow, not held up, so a backlog would only copy everything twice. */
	if (size > BACKLOG_MOST)
		out->pipe_size = 0;
	if (!out->pipe_size || ioctl(out->fd, FIONREAD, &unread))
		return output_flush(out, err);
	size_t used = unread + PIPE_SLACK, room = used < out->pipe_size ? out->pipe_size - used : 0;
	if (size - out->backlog_sent <= room)
		return output_flush(out, err);
	if (!hook_run(out->guard, err))
		return false;
	buffer_room(&out->backlog, BACKLOG_MOST - out->backlog.size);
	buffer_add(&out->backlog, out->buffer.bytes, out->buffer.size);
	out->buffer.size = 0;
	write_backlog(out, room);
	return check(out, err);
}

bool output_flush(struct output *out, struct error *err)
{
	struct iovec all = { out->buffer.bytes, out->buffer.size };
	out->buffer.size = 0;
	return output_write_parts(out, &all, all.iov_len ? 1 : 0, false, err);
}

bool output_drain(struct output *out, struct error *err)
{
	return out->buffer.size >= DRAIN_SIZE ? output_flush(out, err) : check(out, err);
}

static bool put_in_place(struct output *out)
{
	if (!out->temporary_exists) {
		AUTO_FREE char *handle = xasprintf("/proc/self/fd/%d", out->fd);
		if (linkat(AT_FDCWD, handle, AT_FDCWD, out->temporary, AT_SYMLINK_FOLLOW))
			return false;
		out->temporary_exists = true;
	}
	/* Network file systems report a full disk only on close. */
	int fd = out->fd;
	out->fd = -1;
	if (close(fd) || rename(out->temporary, out->target))
		return false;
	out->temporary_exists = false;
	return true;
}

bool output_commit(struct output *out, struct error *err)
{
	if (!output_flush(out, err))
		return false;
	output_mark_failure_with(out, NULL);
	if (out->compressor)
		write_compressed(out, NULL, 0, true);
	if (out->target && !out->failure && !put_in_place(out))
		out->failure = errno;
	/* The next stage waits for the end of its input, and need not wait for our cleaning up. */
	if (out->is_pipe) {
		close(out->fd);
		out->fd = -1;
	}
	return check(out, err);
}

int output_fd(const struct output *out)
{
	return out->compressor ? -1 : out->fd;
}

bool output_is_pipe(const struct output *out)
{
	return out->is_pipe;
}

bool output_is_terminal(const struct output *out)
{
	return isatty(output_fd(out));
}
