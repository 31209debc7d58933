#include "common/binaries/debuginfod.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void *begin_function(void);
typedef void end_function(void *client);
typedef int find_function(void *client, const char *build_id, int zero_for_text, char **path);

static void connect_once(struct debuginfod *servers)
{
	if (servers->tried)
		return;
	servers->tried = true;
	const char *urls = getenv("DEBUGINFOD_URLS");
	if (!urls || !urls[strspn(urls, " ")])
		return;
	/* Never unloaded: its dependencies register exit handlers. */
	servers->library = dlopen(DEBUGINFOD_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
	begin_function *begin =
		servers->library ? dlsym(servers->library, "debuginfod_begin") : NULL;
	if (begin)
		servers->client = begin();
	servers->lacks_library = !begin;
}

char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_want want, const char *build_id)
{
	connect_once(servers);
	if (!servers->client)
		return NULL;
	find_function *find = dlsym(servers->library, want == DEBUGINFOD_EXECUTABLE
							      ? "debuginfod_find_executable"
							      : "debuginfod_find_debuginfo");
	char *path = NULL;
	int fd = find ? find(servers->client, build_id, 0, &path) : -1;
	if (fd < 0)
		return NULL;
	close(fd);
	return path;
}

void debuginfod_release(struct debuginfod *servers)
{
	end_function *end = servers->client ? dlsym(servers->library, "debuginfod_end") : NULL;
	if (end)
		end(servers->client);
	*servers = (struct debuginfod){ 0 };
}
