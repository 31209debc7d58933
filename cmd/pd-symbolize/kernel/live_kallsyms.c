#include "cmd/pd-symbolize/kernel/live_kallsyms.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "common/io/files.h"

#define USUAL_SIZE ((size_t)16 << 20)
#define READ_SIZE ((size_t)64 << 10)

struct live_kallsyms {
	pthread_t thread;
	bool running;
	atomic_bool paused;
	/* These belong to the thread while it runs. */
	int fd;
	struct buffer text;
	struct kallsyms *list;
};

static void *read_on(void *argument)
{
	struct live_kallsyms *live = argument;
	if (!live->text.bytes) {
		struct stat status;
		live->fd = open_regular_file("/proc/kallsyms", &status);
		buffer_room(&live->text, USUAL_SIZE);
	}
	ssize_t got = -1;
	while (live->fd >= 0 &&
	       (got = read(live->fd, buffer_room(&live->text, READ_SIZE), READ_SIZE)) > 0) {
		live->text.size += got;
		if (live->paused)
			return NULL;
	}
	/* Part of the list would give its last name to addresses beyond it. */
	if (got != 0)
		live->text.size = 0;
	live->list = kallsyms_parse(&live->text);
	return NULL;
}

struct live_kallsyms *live_kallsyms_new(bool eager)
{
	struct live_kallsyms *live = xcalloc(1, sizeof(*live));
	live->fd = -1;
	live->running = eager && pthread_create(&live->thread, NULL, read_on, live) == 0;
	return live;
}

void live_kallsyms_pause(struct live_kallsyms *live)
{
	live->paused = true;
}

static void join(struct live_kallsyms *live)
{
	if (live->running)
		pthread_join(live->thread, NULL);
	live->running = false;
}

struct kallsyms *live_kallsyms_wait(struct live_kallsyms *live)
{
	live->paused = false;
	join(live);
	if (!live->list)
		read_on(live);
	return live->list;
}

void live_kallsyms_free(struct live_kallsyms *live)
{
	if (!live)
		return;
	live_kallsyms_pause(live);
	join(live);
	if (live->fd >= 0)
		close(live->fd);
	buffer_release(&live->text);
	kallsyms_free(live->list);
	free(live);
}
