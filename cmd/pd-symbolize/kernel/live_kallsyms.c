#include "cmd/pd-symbolize/kernel/live_kallsyms.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "common/binaries/files.h"

#define USUAL_SIZE ((size_t)16 << 20)
#define READ_SIZE ((size_t)64 << 10)

struct live_kallsyms {
	pthread_t thread;
	bool running;
	atomic_bool abandoned;
	struct kallsyms *list;
};

static void *read_list(void *argument)
{
	struct live_kallsyms *live = argument;
	AUTO_BUFFER text = { 0 };
	buffer_room(&text, USUAL_SIZE);
	struct stat status;
	int fd = open_regular_file("/proc/kallsyms", &status);
	ssize_t got = -1;
	while (fd >= 0 && !live->abandoned &&
	       (got = read(fd, buffer_room(&text, READ_SIZE), READ_SIZE)) > 0)
		text.size += got;
	if (fd >= 0)
		close(fd);
	/* Part of the list would give its last name to addresses beyond it. */
	if (got != 0)
		text.size = 0;
	live->list = kallsyms_parse(&text);
	return NULL;
}

struct live_kallsyms *live_kallsyms_new(bool eager)
{
	struct live_kallsyms *live = xcalloc(1, sizeof(*live));
	live->running = eager && pthread_create(&live->thread, NULL, read_list, live) == 0;
	return live;
}

static void join(struct live_kallsyms *live)
{
	if (live->running)
		pthread_join(live->thread, NULL);
	live->running = false;
}

struct kallsyms *live_kallsyms_wait(struct live_kallsyms *live)
{
	join(live);
	if (!live->list)
		read_list(live);
	return live->list;
}

void live_kallsyms_free(struct live_kallsyms *live)
{
	if (!live)
		return;
	live->abandoned = true;
	join(live);
	kallsyms_free(live->list);
	free(live);
}
