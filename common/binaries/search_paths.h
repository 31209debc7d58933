/* Where the user has said that binaries and debug files are. */
#ifndef PD_SEARCH_PATHS_H
#define PD_SEARCH_PATHS_H
#include "common/base/vec.h"

struct search_paths {
	VEC(const char *) symfs; /* roots, under which files have their recorded paths */
	VEC(const char *) folders; /* searched by build-id and by name */
	bool quiet; /* about those that do not exist */
};

#endif
