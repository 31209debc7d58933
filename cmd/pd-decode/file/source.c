#include "cmd/pd-decode/file/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/base/hash.h"
#include "common/base/process.h"
#include "common/io/decompress.h"

#define READ_SIZE ((size_t)256 << 10)
#define PIPE_SIZE (1 << 20)
/* A record is touched twice: once to learn its time, and once when its turn comes. */
#define TOUCHED_MOST ((uint64_t)16 << 20)
/* The latest records are still waiting for their turn. */
#define RECENT_KEPT ((uint64_t)16 << 20)
/* The kernel maps the pages around a fault too, up to a huge page of them. */
#define FAULT_REACH ((uint64_t)2 << 20)
#define PAGE_SIZE_MOST ((uint64_t)64 << 10)
#define WAIT_MILLISECONDS 1000
#define TAIL_SIZE 4096
/* How much is spooled beyond the declared end of the records, and if none is declared. */
#define SPOOL_BEYOND_DECLARED ((uint64_t)1 << 30)
#define SPOOL_UNDECLARED ((uint64_t)4 << 30)

static void wait_for_input(struct source *source)
{
	struct pollfd input = { .fd = source->fd, .events = POLLIN };
	for (int timeout = 0; poll(&input, 1, timeout) == 0; timeout = WAIT_MILLISECONDS)
		if (source->on_wait.call)
			source->on_wait.call(source->on_wait.context);
}

/* Like the other readers here, returns 0 at the end or on a failure. */
static size_t read_descriptor(struct source *source, void *to, size_t room, uint64_t offset)
{
	for (;;) {
		ssize_t got;
		if (source->size == SIZE_UNKNOWN) {
			wait_for_input(source);
			got = read(source->fd, to, room);
		} else {
			got = pread(source->fd, to, room, (off_t)offset);
			if (got == 0 && offset < source->size)
				error_set(&source->failure, "%s shrank while it was being read",
					  source->name);
		}
		if (got >= 0)
			return got;
		if (errno != EINTR && errno != EAGAIN) {
			error_set(&source->failure, "cannot read %s: %s", source->name,
				  strerror(errno));
			return 0;
		}
	}
}

static size_t read_decompressed(struct source *source, void *to, size_t room, uint64_t offset)
{
	for (;;) {
		size_t made = decompressor_run(source->decompressor, &source->compressed_left,
					       source->compressed_ended, to, room);
		if (made)
			return made;
		source->fault = decompressor_fault(source->decompressor);
		source->fault_offset = offset;
		if (source->fault || source->compressed_ended)
			return 0;
		if (source->compressed_left.left)
			continue;
		source->compressed.size = 0;
		char *compressed = buffer_room(&source->compressed, READ_SIZE);
		size_t got = read_descriptor(source, compressed, READ_SIZE, 0);
		source->compressed_left = cursor_over(compressed, got);
		source->compressed_ended = !got;
	}
}

static bool extend_window(struct source *source)
{
	uint64_t offset = source->window_offset + source->window.size;
	if (source->size == SIZE_UNKNOWN ? source->ended : offset >= source->size)
		return false;
	char *room = buffer_room(&source->window, READ_SIZE);
	size_t got = source->decompressor ? read_decompressed(source, room, READ_SIZE, offset)
					  : read_descriptor(source, room, READ_SIZE, offset);
	source->window.size += got;
	source->ended = !got;
	return got;
}

/* Drops what lies before `offset`, which may be beyond the window. */
static void advance_window(struct source *source, uint64_t offset)
{
	struct buffer *window = &source->window;
	uint64_t gap = offset - source->window_offset;
	size_t dropped = gap < window->size ? gap : window->size;
	/* Moving more than is dropped could take quadratic time. */
	if (!dropped || dropped < window->size - dropped)
		return;
	memmove(window->bytes, window->bytes + dropped, window->size - dropped);
	window->size -= dropped;
	source->window_offset += dropped;
}

struct cursor source_read_window(struct source *source, uint64_t offset, size_t wanted)
{
	struct buffer *window = &source->window;
	if (source->size != SIZE_UNKNOWN && offset - source->window_offset > window->size) {
		source->window_offset = offset;
		window->size = 0;
	}
	for (bool more = offset >= source->window_offset;; more = extend_window(source)) {
		uint64_t at = offset - source->window_offset;
		bool inside = at < window->size;
		if (inside && (!more || window->size - at >= wanted))
			return cursor_over(window->bytes + at, window->size - at);
		if (!more)
			return cursor_over("", 0);
		advance_window(source, offset);
	}
}

/* Under a limit on address space, a mapping that fits may still leave too little for the rest. */
static bool leaves_room(const struct source *source)
{
	struct rlimit limit;
	if (source->size > SIZE_MAX / 4 / source->sharers)
		return false;
	return getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY ||
	       source->size < limit.rlim_cur / 2 / source->sharers;
}

static void use_as_file(struct source *source, uint64_t size)
{
	source->size = size;
	source->window_offset = 0;
	buffer_release(&source->window);
	source->window = (struct buffer){ 0 };
	if (!size || !leaves_room(source))
		return;
	void *map = mmap(NULL, size, PROT_READ, MAP_PRIVATE, source->fd, 0);
	if (map == MAP_FAILED)
		return;
	source->map = map;
	close(source->fd);
	source->fd = -1;
}

static uint64_t hash_tail(struct source *source)
{
	const size_t size = source->size < TAIL_SIZE ? source->size : TAIL_SIZE;
	const struct cursor tail = source_view(source, source->size - size, size);
	return tail.left < size ? 0 : hash_bytes(tail.at, size);
}

enum source_change source_change(struct source *source)
{
	struct stat status;
	if (!file_has_changed(source->path, &source->stamp) || stat(source->path, &status))
		return SOURCE_UNCHANGED;
	if ((uint64_t)status.st_size < source->stamp.size)
		return SOURCE_SHRUNK;
	const bool appended = (uint64_t)status.st_size > source->stamp.size && source->tail_hash &&
			      source->tail_hash == hash_tail(source);
	return appended ? SOURCE_GROWN : SOURCE_REWRITTEN;
}

static void start_reading(struct source *source)
{
	struct stat status;
	bool whole_file = !fstat(source->fd, &status) && S_ISREG(status.st_mode) &&
			  status.st_size > 0 && lseek(source->fd, 0, SEEK_CUR) == 0;
	if (whole_file)
		source->stamp = file_stamp_of(&status);
	else
		fcntl(source->fd, F_SETPIPE_SZ, PIPE_SIZE);

	struct cursor start = source_view(source, 0, COMPRESSION_MAGIC_SIZE);
	source->decompressor = decompressor_new(start.at, start.left);
	if (source->decompressor) {
		source->compressed = source->window;
		source->compressed_left = start;
		source->window = (struct buffer){ 0 };
	} else if (whole_file) {
		use_as_file(source, status.st_size);
		source->tail_hash = hash_tail(source);
	}
}

struct source *source_open(const char *path, size_t sharers, struct wait_hook on_wait,
			   struct error *err)
{
	bool standard = !strcmp(path, "-");
	const char *name = standard ? "standard input" : path;
	int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		error_set(err, "cannot open %s: %s", name, strerror(errno));
		return NULL;
	}
	AUTO(source) *source = xmalloc(sizeof(*source));
	*source = (struct source){
		.name = xstrdup(name),
		.size = SIZE_UNKNOWN,
		.fd = fd,
		.path = xstrdup(standard ? "/dev/stdin" : path),
		.sharers = sharers,
		.on_wait = on_wait,
		.touched_low = UINT64_MAX,
		.touched_most = TOUCHED_MOST / sharers,
	};
	process_outlive_feeder(fd);
	start_reading(source);
	if (error_is_set(&source->failure)) {
		error_set(err, "%s", source->failure.message);
		return NULL;
	}
	return TAKE(source);
}

void source_free(struct source *source)
{
	if (!source)
		return;
	if (source->map)
		munmap((void *)source->map, source->size);
	if (source->fd >= 0)
		close(source->fd);
	decompressor_free(source->decompressor);
	buffer_release(&source->window);
	buffer_release(&source->compressed);
	free(source->name);
	free(source->path);
	free(source);
}

static bool fail_to_spool(const struct source *source, const char *cause, struct error *err)
{
	return fail(err, "cannot keep a copy of %s in %s: %s; set TMPDIR to a folder with room",
		    source->name, temporary_folder(), cause);
}

/* Others need the temporary folder too, so a tenth of its room is left to them. */
static uint64_t room_for_spool(int fd)
{
	struct statvfs volume;
	if (fstatvfs(fd, &volume) || !volume.f_blocks)
		return UINT64_MAX;
	return (uint64_t)volume.f_bavail * volume.f_frsize / 10 * 9;
}

static bool copy_all(struct source *source, int fd, uint64_t declared, uint64_t *size,
		     struct error *err)
{
	const uint64_t room = room_for_spool(fd);
	const uint64_t beyond = declared ? SPOOL_BEYOND_DECLARED : SPOOL_UNDECLARED;
	for (*size = 0;;) {
		const struct cursor bytes = source_view(source, *size, 1);
		if (!bytes.left)
			return true;
		*size += bytes.left;
		if (*size > room)
			return fail_to_spool(source, "it would take nearly all the free space",
					     err);
		if (*size > declared && *size - declared > beyond)
			return fail(
				err,
				"%s is over %" PRIu64
				" GB longer than its header says, which is the limit for a temporary copy; save it as a plain file first",
				source->name, beyond >> 30);
		if (!write_all(fd, bytes.at, bytes.left))
			return fail_to_spool(source, strerror(errno), err);
		if (source->on_wait.call)
			source->on_wait.call(source->on_wait.context);
	}
}

bool source_spool(struct source *source, uint64_t declared, struct error *err)
{
	uint64_t size;
	const int fd = open_temporary_file();
	if (fd < 0)
		return fail_to_spool(source, strerror(errno), err);
	if (!copy_all(source, fd, declared, &size, err)) {
		close(fd);
		return false;
	}
	close(source->fd);
	source->fd = fd;
	decompressor_free(TAKE(source->decompressor));
	use_as_file(source, size);
	return !error_is_set(&source->failure) || fail(err, "%s", source->failure.message);
}

void source_release_pages(struct source *source)
{
	uint64_t kept = RECENT_KEPT / source->sharers;
	uint64_t low = source->touched_low > FAULT_REACH ? source->touched_low - FAULT_REACH : 0;
	uint64_t high = source->touched_high > kept ? source->touched_high - kept : 0;
	low -= low % PAGE_SIZE_MOST;
	high -= high % PAGE_SIZE_MOST;
	if (source->map && low < high) {
		madvise((void *)(source->map + low), high - low, MADV_DONTNEED);
		source->touched_low = high;
	}
	source->touched = source->touched_high = 0;
}

void source_release_all_pages(struct source *source)
{
	if (source->map)
		madvise((void *)source->map, source->size, MADV_DONTNEED);
	source->touched = source->touched_high = 0;
	source->touched_low = UINT64_MAX;
}
