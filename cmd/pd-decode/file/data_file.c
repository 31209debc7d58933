#include "cmd/pd-decode/file/data_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/pd-decode/file/pager.h"
#include "common/base/hash.h"
#include "common/base/process.h"
#include "common/io/decompress.h"
#include "common/io/spool.h"

#define READ_SIZE ((size_t)256 << 10)
#define PIPE_SIZE (1 << 20)
/* A record is touched twice: once to learn its time, and once when its turn comes. */
#define TOUCHED_MOST ((uint64_t)4 << 20)
#define MAPPED_AHEAD ((uint64_t)16 << 20)
/* The latest records are still waiting for their turn: as a guess, and at the most. */
#define RECENT_KEPT ((uint64_t)16 << 20)
#define RECENT_KEPT_MOST ((uint64_t)40 << 20)
/* The kernel maps the pages around a fault too, up to a huge page of them. */
#define FAULT_REACH ((uint64_t)2 << 20)
#define PAGE_SIZE_MOST ((uint64_t)64 << 10)
#define WAIT_MILLISECONDS 1000
#define TAIL_SIZE 4096
/* How much is spooled beyond the declared end of the records, and if none is declared. */
#define SPOOL_BEYOND_DECLARED ((uint64_t)1 << 30)
#define SPOOL_UNDECLARED ((uint64_t)4 << 30)

static void wait_for_input(struct data_file *file)
{
	struct pollfd input = { .fd = file->fd, .events = POLLIN };
	for (int timeout = 0; poll(&input, 1, timeout) == 0; timeout = WAIT_MILLISECONDS)
		if (file->on_wait.call)
			file->on_wait.call(file->on_wait.context);
}

/* Like the other readers here, returns 0 at the end or on a failure. */
static size_t read_descriptor(struct data_file *file, void *to, size_t room, uint64_t offset)
{
	for (;;) {
		ssize_t got;
		if (file->size == SIZE_UNKNOWN) {
			wait_for_input(file);
			got = read(file->fd, to, room);
		} else {
			got = pread(file->fd, to, room, (off_t)offset);
			if (got == 0 && offset < file->size)
				error_set(&file->failure, "%s shrank while it was being read",
					  file->name);
		}
		if (got >= 0)
			return got;
		if (errno != EINTR && errno != EAGAIN) {
			error_set(&file->failure, "cannot read %s: %s", file->name,
				  strerror(errno));
			return 0;
		}
	}
}

static size_t read_decompressed(struct data_file *file, void *to, size_t room, uint64_t offset)
{
	for (;;) {
		size_t made = decompressor_run(file->decompressor, &file->compressed_left,
					       file->compressed_ended, to, room);
		if (made)
			return made;
		file->fault = decompressor_fault(file->decompressor);
		file->fault_offset = offset;
		if (file->fault || file->compressed_ended)
			return 0;
		if (file->compressed_left.left)
			continue;
		file->compressed.size = 0;
		char *compressed = buffer_room(&file->compressed, READ_SIZE);
		size_t got = read_descriptor(file, compressed, READ_SIZE, 0);
		file->compressed_left = cursor_over(compressed, got);
		file->compressed_ended = !got;
	}
}

static bool extend_window(struct data_file *file)
{
	uint64_t offset = file->window_offset + file->window.size;
	if (file->size == SIZE_UNKNOWN ? file->ended : offset >= file->size)
		return false;
	char *room = buffer_room(&file->window, READ_SIZE);
	size_t got = file->decompressor ? read_decompressed(file, room, READ_SIZE, offset)
					: read_descriptor(file, room, READ_SIZE, offset);
	file->window.size += got;
	file->ended = !got;
	return got;
}

/* Drops what lies before `offset`, which may be beyond the window. */
static void advance_window(struct data_file *file, uint64_t offset)
{
	struct buffer *window = &file->window;
	uint64_t gap = offset - file->window_offset;
	size_t dropped = gap < window->size ? gap : window->size;
	/* Moving more than is dropped could take quadratic time. */
	if (!dropped || dropped < window->size - dropped)
		return;
	memmove(window->bytes, window->bytes + dropped, window->size - dropped);
	window->size -= dropped;
	file->window_offset += dropped;
}

struct cursor data_file_read_window(struct data_file *file, uint64_t offset, size_t wanted)
{
	struct buffer *window = &file->window;
	if (file->size != SIZE_UNKNOWN && offset - file->window_offset > window->size) {
		file->window_offset = offset;
		window->size = 0;
	}
	for (bool more = offset >= file->window_offset;; more = extend_window(file)) {
		uint64_t at = offset - file->window_offset;
		bool inside = at < window->size;
		if (inside && (!more || window->size - at >= wanted))
			return cursor_over(window->bytes + at, window->size - at);
		if (!more)
			return cursor_over("", 0);
		advance_window(file, offset);
	}
}

bool data_file_is_at_hand(struct data_file *file, uint64_t offset, size_t wanted)
{
	struct pollfd input = { .fd = file->fd, .events = POLLIN };
	while (file->size == SIZE_UNKNOWN &&
	       offset + wanted > file->window_offset + file->window.size) {
		/* A decompressor may need any number of reads before it gives a byte. */
		if (file->decompressor || poll(&input, 1, 0) <= 0)
			return false;
		advance_window(file, offset);
		if (!extend_window(file))
			return false;
	}
	return true;
}

/* Under a limit on address space, a mapping that fits may still leave too little for the rest. */
static bool leaves_room(const struct data_file *file)
{
	struct rlimit limit;
	if (file->size > SIZE_MAX / 4 / file->sharers)
		return false;
	return getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY ||
	       file->size < limit.rlim_cur / 2 / file->sharers;
}

static void use_as_file(struct data_file *file, uint64_t size)
{
	file->size = size;
	file->window_offset = 0;
	buffer_release(&file->window);
	file->window = (struct buffer){ 0 };
	if (!size || !leaves_room(file))
		return;
	void *map = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file->fd, 0);
	if (map == MAP_FAILED)
		return;
	file->map = map;
	close(file->fd);
	file->fd = -1;
}

static uint64_t hash_tail(struct data_file *file)
{
	const size_t size = file->size < TAIL_SIZE ? file->size : TAIL_SIZE;
	const struct cursor tail = data_file_view(file, file->size - size, size);
	return tail.left < size ? 0 : hash_bytes(tail.at, size);
}

enum data_file_change data_file_change(struct data_file *file)
{
	struct stat status;
	if (!file_has_changed(file->path, &file->stamp) || stat(file->path, &status))
		return DATA_FILE_UNCHANGED;
	if ((uint64_t)status.st_size < file->stamp.size)
		return DATA_FILE_SHRUNK;
	const bool appended = (uint64_t)status.st_size > file->stamp.size && file->tail_hash &&
			      file->tail_hash == hash_tail(file);
	return appended ? DATA_FILE_GROWN : DATA_FILE_REWRITTEN;
}

static void start_reading(struct data_file *file)
{
	struct stat status;
	bool whole_file = !fstat(file->fd, &status) && S_ISREG(status.st_mode) &&
			  status.st_size > 0 && lseek(file->fd, 0, SEEK_CUR) == 0;
	if (whole_file)
		file->stamp = file_stamp_of(&status);
	else
		fcntl(file->fd, F_SETPIPE_SZ, PIPE_SIZE);

	struct cursor start = data_file_view(file, 0, COMPRESSION_MAGIC_SIZE);
	file->decompressor = decompressor_new(start.at, start.left);
	if (file->decompressor) {
		file->compressed = file->window;
		file->compressed_left = start;
		file->window = (struct buffer){ 0 };
	} else if (whole_file) {
		use_as_file(file, status.st_size);
		file->tail_hash = hash_tail(file);
	}
}

struct data_file *data_file_open(const char *path, size_t sharers, struct wait_hook on_wait,
				 struct error *err)
{
	bool standard = !strcmp(path, "-");
	const char *name = standard ? "standard input" : path;
	int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		error_set(err, "cannot open %s: %s", name, strerror(errno));
		return NULL;
	}
	AUTO(data_file) *file = xmalloc(sizeof(*file));
	*file = (struct data_file){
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
	start_reading(file);
	if (error_is_set(&file->failure)) {
		error_set(err, "%s", file->failure.message);
		return NULL;
	}
	return TAKE(file);
}

void data_file_free(struct data_file *file)
{
	if (!file)
		return;
	pager_free(file->pager);
	if (file->map)
		munmap((void *)file->map, file->size);
	if (file->fd >= 0)
		close(file->fd);
	decompressor_free(file->decompressor);
	buffer_release(&file->window);
	buffer_release(&file->compressed);
	free(file->name);
	free(file->path);
	free(file);
}

static bool copy_all(struct data_file *file, struct spool *spool, uint64_t declared,
		     struct error *err)
{
	const uint64_t beyond = declared ? SPOOL_BEYOND_DECLARED : SPOOL_UNDECLARED;
	for (;;) {
		const struct cursor bytes = data_file_view(file, spool->size, 1);
		if (!bytes.left)
			return true;
		if (!spool_add(spool, bytes.at, bytes.left, err))
			return false;
		if (spool->size > declared && spool->size - declared > beyond)
			return fail(
				err,
				"%s is over %" PRIu64
				" GB longer than its header says, which is the limit for a temporary copy; save it as a plain file first",
				file->name, beyond >> 30);
		if (file->on_wait.call)
			file->on_wait.call(file->on_wait.context);
	}
}

bool data_file_spool(struct data_file *file, uint64_t declared, struct error *err)
{
	struct spool spool;
	if (!spool_open(&spool, file->name, err))
		return false;
	if (!copy_all(file, &spool, declared, err)) {
		close(spool.fd);
		return false;
	}
	close(file->fd);
	file->fd = spool.fd;
	decompressor_free(TAKE(file->decompressor));
	use_as_file(file, spool.size);
	return !error_is_set(&file->failure) || fail(err, "%s", file->failure.message);
}

static void move_pages(struct data_file *file, struct page_range unwanted)
{
	if (!file->pager && file->sharers == 1)
		file->pager = pager_new(file->map);
	if (file->pager) {
		const uint64_t start = file->touched_high - file->touched_high % PAGE_SIZE_MOST;
		const uint64_t end = start + MAPPED_AHEAD;
		const struct page_range wanted = { start, end < file->size ? end : file->size };
		unwanted = pager_move(file->pager, wanted, unwanted);
	}
	pages_unmap(file->map, unwanted);
}

void data_file_release_pages(struct data_file *file)
{
	uint64_t kept = (file->needed_from ? RECENT_KEPT_MOST : RECENT_KEPT) / file->sharers;
	uint64_t low = file->touched_low > FAULT_REACH ? file->touched_low - FAULT_REACH : 0;
	uint64_t high = file->touched_high > kept ? file->touched_high - kept : 0;
	if (file->needed_from > high + FAULT_REACH)
		high = file->needed_from - FAULT_REACH;
	low -= low % PAGE_SIZE_MOST;
	high -= high % PAGE_SIZE_MOST;
	if (file->map)
		move_pages(file, (struct page_range){ low, high });
	if (low < high)
		file->touched_low = high;
	file->touched = file->touched_high = 0;
}

void data_file_release_all_pages(struct data_file *file)
{
	pager_free(TAKE(file->pager));
	if (file->map)
		pages_unmap(file->map, (struct page_range){ 0, file->size });
	file->touched = file->touched_high = file->needed_from = 0;
	file->touched_low = UINT64_MAX;
}

static size_t feed_input(void *context, uint64_t offset, void *to, size_t size, struct error *err)
{
	struct data_file *file = context;
	const struct cursor bytes = data_file_view(file, offset, 1);
	size = size < bytes.left ? size : bytes.left;
	memcpy(to, bytes.at, size);
	if (file->map)
		data_file_touch(file, offset, size);
	if (!size && error_is_set(&file->failure))
		error_set(err, "%s", file->failure.message);
	else if (!size && file->fault)
		error_set(err, "%s: %s", file->name, file->fault);
	return size;
}

struct input *data_file_as_input(struct data_file *file, struct error *err)
{
	return input_from_feed((struct byte_feed){ feed_input, file }, file->name, err);
}
