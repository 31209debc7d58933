/* An entry is one file, KIND-HASH.pdcache: the contents, then its label, which is the kind and the
 * whole key, then a trailer. A file never changes once it has a name, so nothing is locked. Its
 * time of modification says when it was last used. */
#include "common/binaries/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "common/io/files.h"

#define DEFAULT_MEGABYTES 4096
#define SUFFIX ".pdcache"
#define HASH_DIGITS 16
/* Contents are as this machine lays them out, so the mark differs by byte order and word size. */
#define MARK (UINT32_C(0x70646300) + sizeof(void *))

struct cache {
	int folder;
	uint64_t limit; /* in bytes */
};

struct trailer {
	uint64_t size; /* of the contents */
	uint32_t checksum; /* of the contents */
	uint32_t mark;
};

struct cache_entry {
	char *bytes; /* the whole file, or NULL */
	size_t size, file_size;
	char *label, *name;
	int fd; /* of a draft; otherwise -1 */
};

static bool is_private(const struct stat *status)
{
	return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* A file without a name leaves nothing behind if we are killed. */
static int open_unnamed(int folder)
{
	return openat(folder, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
}

static int open_folder(const char *path)
{
	AUTO_FREE char *copy = xasprintf("%s/", path);
	int cause = ENOENT;
	for (char *slash = copy; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		if (mkdir(copy, 0700) && errno != EEXIST && cause == ENOENT)
			cause = errno;
	}
	const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0 && errno == ENOENT)
		errno = cause;
	return folder;
}

/* NULL if the folder will do. */
static const char *fault_of(int folder)
{
	struct stat status;
	if (folder < 0 || fstat(folder, &status))
		return strerror(errno);
	if (!is_private(&status))
		return "another user owns it or can write to it";
	const int trial = open_unnamed(folder);
	if (trial >= 0)
		close(trial);
	else if (errno == EOPNOTSUPP)
		return "its file system lacks O_TMPFILE";
	else if (errno != ENOSPC && errno != EDQUOT) /* a full cache can still be read */
		return strerror(errno);
	return NULL;
}

struct cache *cache_open(void)
{
	const char *path = getenv("PD_CACHE_DIR"), *size = getenv("PD_CACHE_SIZE");
	if (!path || !*path)
		return NULL;
	uint64_t megabytes = DEFAULT_MEGABYTES;
	if (size && *size && (!parse_u64(size, &megabytes) || megabytes > UINT64_MAX >> 20)) {
		tell("the cache is off: PD_CACHE_SIZE must be a number of megabytes, not '%s'",
		     size);
		return NULL;
	}
	AUTO(cache) *cache = xmalloc(sizeof(*cache));
	*cache = (struct cache){ open_folder(path), megabytes << 20 };
	const char *fault = fault_of(cache->folder);
	if (!fault)
		return TAKE(cache);
	tell("the cache is off: %s: %s; set PD_CACHE_DIR to a private folder on a local disk", path,
	     fault);
	return NULL;
}

void cache_free(struct cache *cache)
{
	if (cache && cache->folder >= 0)
		close(cache->folder);
	free(cache);
}

static struct cache_entry *entry_new(const char *kind, const char *key)
{
	struct cache_entry *entry = xmalloc(sizeof(*entry));
	*entry = (struct cache_entry){
		.label = xasprintf("%s\n%s", kind, key),
		.name = xasprintf("%s-%0*" PRIx64 SUFFIX, kind, HASH_DIGITS,
				  hash_bytes(key, strlen(key))),
		.fd = -1,
	};
	return entry;
}

static bool is_entry_name(const char *name)
{
	const char *dash = strrchr(name, '-');
	return dash && strspn(dash + 1, "0123456789abcdef") == HASH_DIGITS &&
	       strcmp(dash + 1 + HASH_DIGITS, SUFFIX) == 0;
}

/* What follows the contents. */
static size_t overhead_of(const struct cache_entry *entry)
{
	return strlen(entry->label) + sizeof(struct trailer);
}

static struct trailer trailer_of(const struct cache_entry *entry)
{
	return (struct trailer){ entry->size, libdeflate_crc32(0, entry->bytes, entry->size),
				 MARK };
}

static bool map(struct cache_entry *entry, int fd, uint64_t file_size, int protection, int flags)
{
	if (file_size < overhead_of(entry) || file_size > PTRDIFF_MAX)
		return false;
	void *bytes = mmap(NULL, file_size, protection, flags, fd, 0);
	if (bytes == MAP_FAILED)
		return false;
	entry->bytes = bytes;
	entry->file_size = file_size;
	entry->size = file_size - overhead_of(entry);
	return true;
}

static bool is_intact(const struct cache_entry *entry)
{
	const char *label = entry->bytes + entry->size;
	const size_t label_size = strlen(entry->label);
	if (memcmp(label, entry->label, label_size) != 0)
		return false;
	const struct trailer trailer = trailer_of(entry);
	return memcmp(label + label_size, &trailer, sizeof(trailer)) == 0;
}

/* The kernel's own idea of "now" is too coarse to order the entries of one run. */
static void mark_used(int fd)
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT } };
	clock_gettime(CLOCK_REALTIME, &times[1]);
	futimens(fd, times);
}

struct cache_entry *cache_find(const struct cache *cache, const char *kind, const char *key)
{
	if (!cache)
		return NULL;
	AUTO(cache_entry) *entry = entry_new(kind, key);
	const int fd = openat(cache->folder, entry->name,
			      O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	struct stat status;
	const bool good = !fstat(fd, &status) && S_ISREG(status.st_mode) && is_private(&status) &&
			  map(entry, fd, status.st_size, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_NORESERVE) &&
			  is_intact(entry);
	if (good)
		mark_used(fd);
	close(fd);
	return good ? TAKE(entry) : NULL;
}

struct cache_entry *cache_draft(const struct cache *cache, const char *kind, const char *key,
				size_t size)
{
	if (!cache || size > cache->limit)
		return NULL;
	AUTO(cache_entry) *draft = entry_new(kind, key);
	const uint64_t file_size = (uint64_t)size + overhead_of(draft);
	/* Going beyond `ulimit -f` would raise a signal. */
	struct rlimit most;
	if (file_size > cache->limit || getrlimit(RLIMIT_FSIZE, &most) || file_size > most.rlim_cur)
		return NULL;
	/* So would writing through the mapping to a full disk, so the blocks are reserved first. */
	draft->fd = open_unnamed(cache->folder);
	if (draft->fd < 0 || posix_fallocate(draft->fd, 0, (off_t)file_size) ||
	    !map(draft, draft->fd, file_size, PROT_READ | PROT_WRITE, MAP_SHARED))
		return NULL;
	return TAKE(draft);
}

struct listed {
	char *name;
	struct file_stamp stamp;
};

static int latest_first(const void *a, const void *b, void *context)
{
	(void)context;
	const struct listed *x = a, *y = b;
	return COMPARE(y->stamp.modified, x->stamp.modified);
}

/* Deletes the least recently used entries until the rest fit. A run that has one mapped keeps it.
 */
static void trim(const struct cache *cache)
{
	/* A descriptor of its own, since threads would share the position of a duplicate. */
	const int fd = openat(cache->folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	if (!folder) {
		if (fd >= 0)
			close(fd);
		return;
	}
	VEC(struct listed) files = { 0 };
	for (const struct dirent *file; (file = readdir(folder));) {
		struct stat status;
		if (is_entry_name(file->d_name) &&
		    !fstatat(fd, file->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(status.st_mode) && status.st_uid == geteuid())
			vec_push(&files,
				 (struct listed){ xstrdup(file->d_name), file_stamp_of(&status) });
	}
	vec_sort(&files, latest_first, NULL);
	uint64_t total = 0;
	vec_each(&files, file) {
		total += file->stamp.size;
		if (total > cache->limit)
			unlinkat(fd, file->name, 0);
		free(file->name);
	}
	vec_release(&files);
	closedir(folder);
}

void cache_publish(const struct cache *cache, struct cache_entry *draft)
{
	if (!cache || !draft || draft->fd < 0)
		return;
	const struct trailer trailer = trailer_of(draft);
	memcpy(mempcpy(draft->bytes + draft->size, draft->label, strlen(draft->label)), &trailer,
	       sizeof(trailer));
	mark_used(draft->fd);

	/* Renaming would take a temporary name, which a killed run could leave behind. If another
	 * run takes the name between these two calls, its entry is as good as ours. */
	AUTO_FREE char *handle = xasprintf("/proc/self/fd/%d", draft->fd);
	unlinkat(cache->folder, draft->name, 0);
	if (!linkat(AT_FDCWD, handle, cache->folder, draft->name, AT_SYMLINK_FOLLOW))
		trim(cache);
	close(draft->fd);
	draft->fd = -1;
}

void *cache_entry_bytes(const struct cache_entry *entry)
{
	return entry->bytes;
}

size_t cache_entry_size(const struct cache_entry *entry)
{
	return entry->size;
}

void cache_entry_free(struct cache_entry *entry)
{
	if (!entry)
		return;
	if (entry->bytes)
		munmap(entry->bytes, entry->file_size);
	if (entry->fd >= 0)
		close(entry->fd);
	free(entry->label);
	free(entry->name);
	free(entry);
}
