#include "common/binaries/files.h"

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
	return error_number == EINVAL ? "not a regular file" : strerror(error_number);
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
