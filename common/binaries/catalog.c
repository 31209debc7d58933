#include "common/binaries/catalog.h"

#include <dirent.h>

#include "common/binaries/build_id.h"
#include "common/binaries/elf_file.h"
#include "common/binaries/files.h"

struct entry {
	char *path;
	const char *base_name;
	char *build_id; /* NULL until it is needed */
};

struct catalog {
	const char *const *folders;
	size_t folder_count;
	bool listed;
	VEC(struct entry) entries;
};

typedef VEC(char *) folder_queue;

struct catalog *catalog_new(const char *const *folders, size_t count)
{
	struct catalog *catalog = xcalloc(1, sizeof(*catalog));
	catalog->folders = folders;
	catalog->folder_count = count;
	return catalog;
}

void catalog_free(struct catalog *catalog)
{
	if (!catalog)
		return;
	vec_each(&catalog->entries, entry) {
		free(entry->path);
		free(entry->build_id);
	}
	vec_release(&catalog->entries);
	free(catalog);
}

static int is_not_dots(const struct dirent *item)
{
	return strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0;
}

/* Links to files are followed; links to folders are not, since they can loop. */
static void list_folder(struct catalog *catalog, const char *folder, folder_queue *queue)
{
	struct dirent **items = NULL;
	int count = scandir(folder, &items, is_not_dots, alphasort);
	for (int i = 0; i < count; i++) {
		char *path = xasprintf("%s/%s", folder, items[i]->d_name);
		struct stat status;
		if (items[i]->d_type != DT_REG && !lstat(path, &status) && S_ISDIR(status.st_mode))
			vec_push(queue, path);
		else if (items[i]->d_type == DT_REG || is_regular_file(path))
			vec_push(&catalog->entries,
				 (struct entry){ path, path_base_name(path), NULL });
		else
			free(path);
		free(items[i]);
	}
	free(items);
}

static void list_once(struct catalog *catalog)
{
	for (size_t i = 0; !catalog->listed && i < catalog->folder_count; i++) {
		folder_queue queue = { 0 };
		vec_push(&queue, xstrdup(catalog->folders[i]));
		for (size_t next = 0; next < queue.count; next++) {
			list_folder(catalog, queue.items[next], &queue);
			free(queue.items[next]);
		}
		vec_release(&queue);
	}
	catalog->listed = true;
}

const char *catalog_next_with_id(struct catalog *catalog, const char *build_id, size_t *position)
{
	list_once(catalog);
	while (*position < catalog->entries.count) {
		struct entry *entry = &catalog->entries.items[(*position)++];
		if (!entry->build_id) {
			AUTO(elf_file) *file = elf_file_open(entry->path);
			entry->build_id = xstrdup(file ? file->build_id : "");
		}
		if (entry->build_id[0] == build_id[0] && build_id_equal(entry->build_id, build_id))
			return entry->path;
	}
	return NULL;
}

static size_t shared_trailing_components(const char *a, const char *b)
{
	size_t shared = 0;
	for (size_t i = strlen(a), j = strlen(b); i && j && a[i - 1] == b[j - 1]; i--, j--)
		shared += a[i - 1] == '/';
	return shared;
}

const char *catalog_find_name(struct catalog *catalog, const char *path)
{
	list_once(catalog);
	const char *base_name = path_base_name(path);
	const char *best = NULL;
	vec_each(&catalog->entries, entry) {
		if (strcmp(entry->base_name, base_name) == 0 &&
		    (!best || shared_trailing_components(entry->path, path) >
				      shared_trailing_components(best, path)))
			best = entry->path;
	}
	return best;
}
