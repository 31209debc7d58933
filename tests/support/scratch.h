/* Runs a test in a new folder, which is removed afterwards. */
#ifndef PD_TEST_SCRATCH_H
#define PD_TEST_SCRATCH_H
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "common/io/files.h"
#include "tests/support/unit.h"

#define IN_SCRATCH(test, setup) cmocka_unit_test_setup_teardown(test, setup, scratch_leave)

/* For the test's setup to call. 0 on success. */
static inline int scratch_enter(void **state)
{
	char *path = xasprintf("%s/pd-test.XXXXXX", temporary_folder());
	*state = path;
	return !mkdtemp(path) || chdir(path);
}

static inline int scratch_remove(const char *path, const struct stat *status, int type,
				 struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

static inline int scratch_leave(void **state)
{
	AUTO_FREE char *path = *state;
	return chdir("..") || nftw(path_base_name(path), scratch_remove, 8, FTW_DEPTH | FTW_PHYS);
}

static inline void write_file(const char *name, const void *bytes, size_t size)
{
	const int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	assert_int_equal(write(fd, bytes, size), size);
	close(fd);
}

#endif
