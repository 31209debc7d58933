#include "common/binaries/places.h"

#include <errno.h>

#include "common/base/text.h"
#include "common/binaries/build_id.h"
#include "common/io/files.h"

void places_init(struct places *places, const struct search_paths *paths)
{
	*places = (struct places){ .catalog = catalog_new(paths->folders.items,
							  paths->folders.count) };
	for (size_t i = 0; i < paths->symfs.count; i++)
		vec_push(&places->roots, paths->symfs.items[i]);
	vec_push(&places->roots, "");
	places->cache = cache_open();

	const char *cache = getenv("PERF_BUILDID_DIR");
	const char *home = getenv("HOME");
	if (cache && *cache)
		places->perf_cache = xstrdup(cache);
	else if (home && *home)
		places->perf_cache = xasprintf("%s/.debug", home);
}

void places_release(struct places *places)
{
	vec_release(&places->roots);
	catalog_free(places->catalog);
	free(places->perf_cache);
	cache_free(places->cache);
	debuginfod_release(&places->debuginfod);
}

/* FOLDER/.build-id/ab/cdef...SUFFIX, under the id as recorded or without its padding. */
static char *existing_id_path(const char *folder, const char *id, const char *suffix)
{
	if (!folder || !build_id_is_known(id))
		return NULL;
	const size_t lengths[] = { strlen(id), build_id_unpadded_digits(id) };
	for (size_t i = 0; i < (lengths[0] == lengths[1] ? 1 : 2); i++) {
		char *path = xasprintf("%s/.build-id/%.2s/%.*s%s", folder, id, (int)lengths[i] - 2,
				       id + 2, suffix);
		if (is_regular_file(path))
			return path;
		free(path);
	}
	return NULL;
}

char *places_cached(const struct places *places, const char *build_id, const char *name)
{
	AUTO_FREE char *suffix = xasprintf("/%s", name);
	return existing_id_path(places->perf_cache, build_id, suffix);
}

char *places_locate(const struct places *places, const char *recorded_path)
{
	for (size_t i = 0; i + 1 < places->roots.count; i++) {
		char *path = xasprintf("%s/%s", places->roots.items[i], recorded_path);
		if (is_regular_file(path))
			return path;
		free(path);
	}
	const char *listed = catalog_find_name(places->catalog, recorded_path);
	return listed ? xstrdup(listed) : NULL;
}

bool search_is_over(const struct search *search)
{
	return search->found && (search->goal != SEARCH_DEBUG || search->found->has_dwarf);
}

static bool is_improvement(const struct search *search, const struct elf_file *file)
{
	if (search_is_over(search) || (build_id_is_known(search->build_id) &&
				       !build_id_equal(search->build_id, file->build_id)))
		return false;
	/* Builds can be given one id by hand, or by a tool that rewrites the code. */
	if (search->like && !elf_code_is_laid_out_alike(search->like, file->elf))
		return false;
	if (search->goal != SEARCH_DEBUG)
		return search->goal == SEARCH_SHARED_DEBUG || file->has_code;
	return file->has_dwarf || (!search->found && (file->has_symtab || file->has_debug_frame));
}

struct elf_file *search_open(struct search *search, const char *path)
{
	struct elf_file *file = elf_file_open_mapped(path, search->mapped_end);
	/* perf's cache keeps a module as it was installed, but not its suffix. */
	if (!file && errno == ENOEXEC && search->is_kernel_module)
		file = elf_file_open_compressed(path);
	/* A recorded pid may be a stranger's by now. */
	if (!file && !search->read_error && !starts_with(path, "/proc/"))
		search->read_error = describe_read_error(path, errno);
	return file;
}

void search_offer(struct search *search, struct elf_file *file)
{
	if (file && is_improvement(search, file)) {
		elf_file_free(search->found);
		search->found = file;
	} else {
		elf_file_free(file);
	}
}

/* Takes the path, which may be NULL. */
static void try_owned_path(struct search *search, char *path)
{
	if (path && !search_is_over(search))
		search_offer(search, search_open(search, path));
	free(path);
}

void search_try(struct search *search, const char *path_format, ...)
{
	va_list args;
	va_start(args, path_format);
	try_owned_path(search, xvasprintf(path_format, args));
	va_end(args);
}

void search_debug_folder(struct search *search, const char *root)
{
	if (search_is_over(search))
		return;
	AUTO_FREE char *folder = xasprintf("%s/usr/lib/debug", root);
	/* Without the suffix, some distributions link to the file that runs. */
	try_owned_path(search, existing_id_path(folder, search->build_id,
						search->goal == SEARCH_CODE ? "" : ".debug"));
}

void search_cached_copy(struct search *search, const struct places *places, const char *path)
{
	if (!places->perf_cache || !build_id_is_known(search->build_id) || search_is_over(search))
		return;
	AUTO_FREE char *copy =
		xasprintf("%s/%s/%s/elf", places->perf_cache, path, search->build_id);
	/* A cache that cannot be entered is no sign that it has the file. */
	if (is_regular_file(copy))
		search_offer(search, search_open(search, copy));
}

void search_by_id(struct search *search, struct places *places)
{
	if (!build_id_is_known(search->build_id))
		return;
	for (size_t position = 0; !search_is_over(search);) {
		const char *path =
			catalog_next_with_id(places->catalog, search->build_id, &position);
		if (!path)
			break;
		search_offer(search, search_open(search, path));
	}
	const char *unread = catalog_read_error(places->catalog);
	if (unread && !search->read_error)
		search->read_error = xstrdup(unread);
	/* Before 4.8, perf kept the file itself where it now keeps a folder. */
	static const char *const cached[] = { "/elf", "/debug", "/vdso", "" };
	for (size_t i = 0; i < ARRAY_SIZE(cached) && !search_is_over(search); i++)
		try_owned_path(search,
			       existing_id_path(places->perf_cache, search->build_id, cached[i]));
	vec_each(&places->roots, root)
		search_debug_folder(search, *root);
}

void search_servers(struct search *search, struct places *places)
{
	if (search_is_over(search) || !build_id_is_known(search->build_id))
		return;
	AUTO_FREE char *id = xstrndup(search->build_id, build_id_unpadded_digits(search->build_id));
	enum debuginfod_want want =
		search->goal == SEARCH_CODE ? DEBUGINFOD_EXECUTABLE : DEBUGINFOD_DEBUG_FILE;
	try_owned_path(search, debuginfod_fetch(&places->debuginfod, want, id));
}
