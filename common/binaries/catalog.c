#include "common/binaries/catalog.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>

#include "common/base/hash.h"
#include "common/binaries/build_id.h"
#include "common/binaries/elf_file.h"
#include "common/io/files.h"

typedef VEC(const char *) path_list;

/* Paths, grouped by some text about each. */
struct path_index {
	struct interner keys;
	VEC(path_list) lists; /* by number in `keys` */
};

struct catalog {
	const char *const *folders;
	size_t folder_count;
	bool listed;
	VEC(char *) paths;
	struct path_index by_name, by_id;
	size_t ids_read; /* of the first so many paths */
	char *read_error;
};

typedef VEC(char *) folder_queue;

struct catalog *catalog_new(const char *const *folders, size_t count)
{
	struct catalog *catalog = xcalloc(1, sizeof(*catalog));
	catalog->folders = folders;
	catalog->folder_count = count;
	return catalog;
}

static path_list *index_at(struct path_index *index, const char *key, size_t size)
{
	return vec_at(&index->lists, interner_add(&index->keys, key, size));
}

static void index_release(struct path_index *index)
{
	vec_each(&index->lists, list)
		vec_release(list);
	vec_release(&index->lists);
	interner_release(&index->keys);
}

static path_list *paths_named(struct catalog *catalog, const char *path)
{
	const char *name = path_base_name(path);
	return index_at(&catalog->by_name, name, strlen(name));
}

/* Ids that are equal but for their padding or their length share a list. */
static path_list *paths_with_id(struct catalog *catalog, const char *build_id)
{
	size_t size = strnlen(build_id, BUILD_ID_RECORDED_DIGITS);
	while (size && build_id[size - 1] == '0')
		size--;
	return index_at(&catalog->by_id, build_id, size);
}

void catalog_free(struct catalog *catalog)
{
	if (!catalog)
		return;
	vec_each(&catalog->paths, path)
		free(*path);
	vec_release(&catalog->paths);
	index_release(&catalog->by_name);
	index_release(&catalog->by_id);
	free(catalog->read_error);
	free(catalog);
}

static int is_not_dots(const struct dirent *item)
{
	return strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0;
}

static void notice_read_error(struct catalog *catalog, const char *path)
{
	if (!catalog->read_error)
		catalog->read_error = describe_read_error(path, errno);
}

/* Links to files are followed; links to folders are not, since they can loop. */
static void list_folder(struct catalog *catalog, const char *folder, folder_queue *queue)
{
	struct dirent **items = NULL;
	int count = scandir(folder, &items, is_not_dots, alphasort);
	if (count < 0)
		notice_read_error(catalog, folder);
	for (int i = 0; i < count; i++) {
		char *path = xasprintf("%s/%s", folder, items[i]->d_name);
		struct stat status;
		if (items[i]->d_type != DT_REG && !lstat(path, &status) && S_ISDIR(status.st_mode))
			vec_push(queue, path);
		else if (items[i]->d_type == DT_REG || is_regular_file(path))
			vec_push(&catalog->paths, path);
		else
			free(path);
		free(items[i]);
	}
	free(items);
}

static void list_once(struct catalog *catalog)
{
	if (catalog->listed)
		return;
	for (size_t i = 0; i < catalog->folder_count; i++) {
		folder_queue queue = { 0 };
		vec_push(&queue, xstrdup(catalog->folders[i]));
		for (size_t next = 0; next < queue.count; next++) {
			list_folder(catalog, queue.items[next], &queue);
			free(queue.items[next]);
		}
		vec_release(&queue);
	}
	vec_each(&catalog->paths, path) {
		path_list *namesakes = paths_named(catalog, *path);
		vec_push(namesakes, *path);
	}
	catalog->listed = true;
}

static void read_next_id(struct catalog *catalog)
{
	const char *path = catalog->paths.items[catalog->ids_read++];
	AUTO(elf_file) *file = elf_file_open(path);
	if (!file) {
		notice_read_error(catalog, path);
	} else if (build_id_is_known(file->build_id)) {
		path_list *list = paths_with_id(catalog, file->build_id);
		vec_push(list, path);
	}
}

const char *catalog_next_with_id(struct catalog *catalog, const char *build_id, size_t *position)
{
	list_once(catalog);
	while (*position >= paths_with_id(catalog, build_id)->count) {
		if (catalog->ids_read == catalog->paths.count)
			return NULL;
		read_next_id(catalog);
	}
	return paths_with_id(catalog, build_id)->items[(*position)++];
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
	const path_list *namesakes = paths_named(catalog, path);
	const char *best = NULL;
	vec_each(namesakes, found)
		if (!best || shared_trailing_components(*found, path) >
				     shared_trailing_components(best, path))
			best = *found;
	return best;
}

void catalog_list(struct catalog *catalog, const char *pattern,
		  void (*visit)(void *context, const char *path), void *context)
{
	list_once(catalog);
	vec_each(&catalog->paths, path)
		if (!fnmatch(pattern, path_base_name(*path), 0))
			visit(context, *path);
}

const char *catalog_read_error(const struct catalog *catalog)
{
	return catalog->read_error;
}
