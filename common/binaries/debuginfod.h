/* Fetches files by build-id from the servers in DEBUGINFOD_URLS. The client library brings curl and
 * TLS with it, so it is loaded on first use, and never if that variable is empty. */
#ifndef PD_DEBUGINFOD_H
#define PD_DEBUGINFOD_H
#include "common/base/alloc.h"

#define DEBUGINFOD_LIBRARY "libdebuginfod.so.1"

/* A zeroed one is ready for use. */
struct debuginfod {
	bool tried;
	bool lacks_library; /* although DEBUGINFOD_URLS is set */
	void *library, *client;
};

enum debuginfod_want {
	DEBUGINFOD_EXECUTABLE,
	DEBUGINFOD_DEBUG_FILE
};

/* The path of the downloaded file, which the caller frees, or NULL. */
char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_want want, const char *build_id);
void debuginfod_release(struct debuginfod *servers);

#endif
