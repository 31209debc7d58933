/* Opens and reads files whose names come from untrusted input. Only regular files are opened:
 * a FIFO would hang us, and opening a device can have effects. */
#ifndef PD_FILES_H
#define PD_FILES_H
#include <sys/stat.h>

#include "common/base/buffer.h"

bool is_regular_file(const char *path);
/* A descriptor, or -1 with errno set; EINVAL means that the file is not regular. */
int open_regular_file(const char *path, struct stat *status);
/* Words for the errno that the functions here, or elf_file_open(), leave. */
const char *file_failure(int error_number);
/* "PATH cannot be read: CAUSE", which the caller frees. NULL if the errno only says that no such
 * file is there. */
char *describe_read_error(const char *path, int error_number);
/* Appends the contents, which need not be as long as stat() says. False with errno set. */
bool read_regular_file(const char *path, struct buffer *out);

/* Tells whether a file that is mapped has been written to since. */
struct file_stamp {
	uint64_t device, inode, size, modified;
};

struct file_stamp file_stamp_of(const struct stat *status);
/* A file that was deleted, or replaced by another, has not changed: its mapping is still good. */
bool file_has_changed(const char *path, const struct file_stamp *stamp);

/* $TMPDIR, or /tmp. */
const char *temporary_folder(void);
/* A file there that has no name, or -1 with errno set. */
int open_temporary_file(void);

/* What follows the last slash. */
const char *path_base_name(const char *path);
/* What precedes it, or "."; the caller frees the result. */
char *path_folder(const char *path);

#endif
