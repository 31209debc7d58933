#include "common/io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define READ_SIZE ((size_t)64 << 10)

bool is_regular_file(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

int open_regular_file(const char *path, struct stat *status)
{
	if (stat(path, status) != 0)
		return -1;
	if (S_ISREG(status->st_mode)) {
		/* The flags and the second look cover a file that is swapped in between. */
		int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
		if (fd < 0 || (fstat(fd, status) == 0 && S_ISREG(status->st_mode)))
			return fd;
		close(fd);
	}
	errno = EINVAL;
	return -1;
}

const char *file_failure(int error_number)
{
	if (error_number == ENOEXEC)
		return "not an ELF file";
	return error_number == EINVAL ? "not a regular file" : strerror(error_number);
}

char *describe_read_error(const char *path, int error_number)
{
	static const int absent[] = { ENOENT, ENOTDIR, ENAMETOOLONG, ELOOP, ENOEXEC, EINVAL };
	for (size_t i = 0; i < ARRAY_SIZE(absent); i++)
		if (error_number == absent[i])
			return NULL;
	return xasprintf("%s cannot be read: %s", path,
			 error_number == ENOMEM ? "out of memory" : strerror(error_number));
}

bool read_regular_file(const char *path, struct buffer *out)
{
	struct stat status;
	int fd = open_regular_file(path, &status);
	if (fd < 0)
		return false;
	ssize_t got;
	while ((got = read(fd, buffer_room(out, READ_SIZE), READ_SIZE)) > 0)
		out->size += got;
	int saved = errno;
	close(fd);
	errno = saved;
	return got == 0;
}

struct file_stamp file_stamp_of(const struct stat *status)
{
	return (struct file_stamp){
		.device = status->st_dev,
		.inode = status->st_ino,
		.size = status->st_size,
		.modified = status->st_mtim.tv_sec * UINT64_C(1000000000) + status->st_mtim.tv_nsec,
	};
}

bool file_has_changed(const char *path, const struct file_stamp *stamp)
{
	struct stat status;
	if (!stamp->inode || stat(path, &status) != 0)
		return false;
	const struct file_stamp now = file_stamp_of(&status);
	return now.device == stamp->device && now.inode == stamp->inode &&
	       (now.size != stamp->size || now.modified != stamp->modified);
}

const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");
	return folder && *folder ? folder : "/tmp";
}

int open_temporary_file(void)
{
	AUTO_FREE char *path = xasprintf("%s/pd.XXXXXX", temporary_folder());
	const int fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0)
		unlink(path);
	return fd;
}

const char *path_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

char *path_folder(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? xstrndup(path, slash - path) : xstrdup(".");
}
