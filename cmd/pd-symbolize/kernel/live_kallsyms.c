#include "cmd/pd-symbolize/kernel/live_kallsyms.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cmd/pd-symbolize/kernel/kernel_state.h"
#include "common/base/text.h"
#include "common/io/files.h"

#define READ_SIZE ((size_t)64 << 10)

/* A list that is parsed while it is read. The kernel's own lines come before any module's. */
struct list_file {
	struct kallsyms *list; /* NULL until the file is opened */
	int fd;
	bool has_ended, has_failed;
	struct buffer text;
};

struct live_kallsyms {
	const char *root;
	const struct cache *cache;
	pthread_t thread;
	bool running;
	atomic_bool paused, thread_ended;
	/* These belong to the thread while it runs. */
	char *copy_path;
	struct list_file proc, copy;
	char *modules_before; /* the state of the modules when `proc` was opened */
	struct kallsyms *cached_core, *cached_whole, *empty;
	struct kallsyms *core, *whole; /* the answers so far, each one of the lists above */
};

static void file_open(struct list_file *file, const char *path)
{
	struct stat status;
	*file = (struct list_file){ kallsyms_new(), .fd = open_regular_file(path, &status) };
}

static void file_release(struct list_file *file)
{
	if (file->list && file->fd >= 0)
		close(file->fd);
	kallsyms_free(file->list);
	buffer_release(&file->text);
	*file = (struct list_file){ 0 };
}

static void file_read_some(struct list_file *file)
{
	const ssize_t got = read(file->fd, buffer_room(&file->text, READ_SIZE), READ_SIZE);
	file->has_ended = got <= 0;
	file->has_failed = got < 0;
	file->text.size += got > 0 ? got : 0;
	kallsyms_parse(file->list, &file->text, got == 0);
}

static bool file_has_core(const struct list_file *file)
{
	return file->has_ended || kallsyms_has_modules(file->list);
}

struct live_kallsyms *live_kallsyms_new(const char *root, const char *copy,
					const struct cache *cache)
{
	struct live_kallsyms *live = xcalloc(1, sizeof(*live));
	live->root = root;
	live->cache = cache;
	live->copy_path = copy ? xstrdup(copy) : NULL;
	live->empty = kallsyms_new();
	return live;
}

static void open_proc(struct live_kallsyms *live)
{
	if (live->proc.list)
		return;
	live->modules_before = live->cache ? kernel_modules_state(live->root) : NULL;
	AUTO_FREE char *path = xasprintf("%s/proc/kallsyms", live->root);
	file_open(&live->proc, path);
}

/* One build has the same symbols in every boot, at the same distances. */
static struct kallsyms *read_copy(struct live_kallsyms *live)
{
	AUTO_FREE char *path = TAKE(live->copy_path);
	if (!path)
		return NULL;
	file_open(&live->copy, path);
	while (!file_has_core(&live->copy))
		file_read_some(&live->copy);
	uint64_t end;
	if (!live->copy.has_failed && kallsyms_address_of(live->copy.list, "_etext", &end))
		return live->copy.list;
	file_release(&live->copy);
	return NULL;
}

/* NULL if it was paused. */
static struct kallsyms *read_core(struct live_kallsyms *live)
{
	open_proc(live);
	while (!file_has_core(&live->proc)) {
		if (live->paused)
			return NULL;
		file_read_some(&live->proc);
	}
	/* Part of the list would give its last name to addresses beyond it. */
	return live->proc.has_failed ? live->empty : live->proc.list;
}

static void find_core(struct live_kallsyms *live)
{
	/* Without this, the addresses are hidden from us, and no other source may stand in. */
	AUTO_FREE char *boot = kernel_boot_state(live->root);
	if (boot && (live->core = live->cached_core = kallsyms_find(live->cache, boot)))
		return;
	live->core = boot ? read_copy(live) : NULL;
	if (!live->core)
		live->core = read_core(live);
	if (live->core && kallsyms_kernel(live->core)->count && boot)
		kallsyms_keep(live->core, false, live->cache, boot);
}

static void *read_ahead(void *argument)
{
	struct live_kallsyms *live = argument;
	find_core(live);
	live->thread_ended = true;
	return NULL;
}

void live_kallsyms_read_ahead(struct live_kallsyms *live)
{
	live->running = pthread_create(&live->thread, NULL, read_ahead, live) == 0;
}

bool live_kallsyms_is_reading(const struct live_kallsyms *live)
{
	return live->running && !live->thread_ended;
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

struct kallsyms *live_kallsyms_core(struct live_kallsyms *live)
{
	live->paused = false;
	join(live);
	if (!live->core)
		find_core(live);
	return live->core;
}

static struct kallsyms *read_whole(struct live_kallsyms *live)
{
	open_proc(live);
	while (!live->proc.has_ended)
		file_read_some(&live->proc);
	return live->proc.has_failed ? live->empty : live->proc.list;
}

static struct kallsyms *find_whole(struct live_kallsyms *live)
{
	AUTO_FREE char *boot = live->cache ? kernel_boot_state(live->root) : NULL;
	AUTO_FREE char *modules = boot ? kernel_modules_state(live->root) : NULL;
	if (!modules)
		return read_whole(live);
	AUTO_FREE char *key = xasprintf("%s\nmodules\n%s", boot, modules);
	if ((live->cached_whole = kallsyms_find(live->cache, key)))
		return live->cached_whole;

	struct kallsyms *list = read_whole(live);
	AUTO_FREE char *after = kernel_modules_state(live->root);
	if (kallsyms_is_usable(list) && live->modules_before && after &&
	    strcmp(live->modules_before, modules) == 0 && strcmp(after, modules) == 0)
		kallsyms_keep(list, true, live->cache, key);
	return list;
}

/* Code that the kernel generates is listed as if in modules, but comes and goes without a sign. */
static bool is_generated_code(const char *module)
{
	return strcmp(module, "bpf") == 0 || starts_with(module, "__builtin__");
}

struct kallsyms *live_kallsyms_with(struct live_kallsyms *live, const char *module)
{
	join(live);
	if (is_generated_code(module))
		return read_whole(live);
	if (!live->whole)
		live->whole = find_whole(live);
	return live->whole;
}

void live_kallsyms_free(struct live_kallsyms *live)
{
	if (!live)
		return;
	live_kallsyms_pause(live);
	join(live);
	file_release(&live->proc);
	file_release(&live->copy);
	kallsyms_free(live->cached_core);
	kallsyms_free(live->cached_whole);
	kallsyms_free(live->empty);
	free(live->copy_path);
	free(live->modules_before);
	free(live);
}
