/* Opens and reads files whose names come from untrusted input. Only regular files are opened:
 * a FIFO would hang us, and opening a device can have effects. */
#ifndef PD_FILES_H
#define PD_FILES_H
#include <sys/stat.h>

#include "common/base/buffer.h"

bool is_regular_file(const char *path);
/* A descriptor, or -1 with errno set; EINVAL means that the file is not regular. */
int open_regular_file(const char *path, struct stat *status);
/* Words for the errno that the functions here leave. */
const char *file_failure(int error_number);
/* Appends the contents, which need not be as long as stat() says. False with errno set. */
bool read_regular_file(const char *path, struct buffer *out);

/* What follows the last slash. */
const char *path_base_name(const char *path);
/* What precedes it, or "."; the caller frees the result. */
char *path_folder(const char *path);

#endif
