/* The regular files in and below the --search folders. The folders are listed on first use, and
 * build-ids are read only when a file is first sought by one. Paths belong to the catalog. */
#ifndef PD_CATALOG_H
#define PD_CATALOG_H
#include "common/base/alloc.h"

struct catalog;

/* Borrows the names. */
struct catalog *catalog_new(const char *const *folders, size_t count);
void catalog_free(struct catalog *catalog);

/* The next ELF file that may have that id, or NULL. Start with *position at 0. */
const char *catalog_next_with_id(struct catalog *catalog, const char *build_id, size_t *position);
/* The file of the same base name. Among several, the one whose path ends most like `path`, then the
 * one in the earliest folder and nearest its top. NULL if there is none. */
const char *catalog_find_name(struct catalog *catalog, const char *path);
/* Calls `visit` for each file whose base name matches the pattern. */
void catalog_list(struct catalog *catalog, const char *pattern,
		  void (*visit)(void *context, const char *path), void *context);
/* About the first file or folder that could not be read so far, or NULL. */
const char *catalog_read_error(const struct catalog *catalog);

#endif
