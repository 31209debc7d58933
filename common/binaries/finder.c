#include "common/binaries/finder.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <sys/sysmacros.h>

#include "common/binaries/binary.h"
#include "common/binaries/build_id.h"
#include "common/binaries/host.h"
#include "common/io/files.h"
#include "common/sample/warnings.h"

#define DELETED_MARK " (deleted)"

struct answer {
	struct binary *binary;
	char *why_not;
	bool is_other_format;
};

struct finder {
	struct dictionary *dict;
	const struct search_paths *paths;
	struct places places;
	VEC(struct answer) answers; /* by module */
	VEC(struct binary *) binaries;
	struct pairmap by_inode; /* (hash of stamp and origin, inode) -> index in binaries + 1 */
	struct interner builds;
	VEC(struct binary *) by_build; /* by number in `builds` */
};

/* One module being looked for. */
struct module_search {
	struct places *places;
	struct module module;
	const char *path, *release;
	bool has_id, is_other_format;
	struct search search;
	char *rejection; /* why the first file that was there would not do */
};

struct finder *finder_new(struct dictionary *dict, const struct search_paths *paths)
{
	struct finder *finder = xcalloc(1, sizeof(*finder));
	finder->dict = dict;
	finder->paths = paths;
	places_init(&finder->places, paths);
	return finder;
}

void finder_free(struct finder *finder)
{
	if (!finder)
		return;
	vec_each(&finder->answers, answer)
		free(answer->why_not);
	vec_each(&finder->binaries, binary)
		binary_free(*binary);
	vec_release(&finder->answers);
	vec_release(&finder->binaries);
	vec_release(&finder->by_build);
	pairmap_release(&finder->by_inode);
	interner_release(&finder->builds);
	places_release(&finder->places);
	free(finder);
}

static void reject(struct module_search *wanted, const char *format, ...) PRINTF_LIKE(2, 3);
static void reject(struct module_search *wanted, const char *format, ...)
{
	if (wanted->rejection)
		return;
	va_list args;
	va_start(args, format);
	wanted->rejection = xvasprintf(format, args);
	va_end(args);
}

/* The module's file under a root, unless its build-id is wrong. */
static struct elf_file *open_under(struct module_search *wanted, const char *root)
{
	if (search_is_over(&wanted->search) || (!*root && wanted->path[0] != '/'))
		return NULL;
	AUTO_FREE char *path =
		xasprintf("%s%s%s", root, *wanted->path == '/' ? "" : "/", wanted->path);
	AUTO(elf_file) *file = elf_file_open_mapped(path, wanted->search.mapped_end);
	if (!file) {
		wanted->is_other_format |= errno == ENOEXEC;
		if (errno != ENOENT && errno != ENOTDIR && strncmp(root, "/proc/", 6) != 0)
			reject(wanted, "%s is unusable: %s", path, file_failure(errno));
	} else if (wanted->has_id && !build_id_equal(file->build_id, wanted->search.build_id)) {
		reject(wanted, "%s is a mismatch: it has %s%s", path,
		       *file->build_id ? "build-id " : "no build-id", file->build_id);
		return NULL;
	}
	return TAKE(file);
}

static void try_symfs(struct module_search *wanted)
{
	for (size_t i = 0; i + 1 < wanted->places->roots.count; i++)
		search_offer(&wanted->search, open_under(wanted, wanted->places->roots.items[i]));
}

static void try_by_name(struct module_search *wanted, const char *path)
{
	const char *listed = search_is_over(&wanted->search)
				     ? NULL
				     : catalog_find_name(wanted->places->catalog, path);
	if (listed)
		search_try(&wanted->search, "%s", listed);
}

static struct elf_file *open_in_container(struct module_search *wanted)
{
	if (!wanted->module.pid)
		return NULL;
	AUTO_FREE char *root = xasprintf("/proc/%" PRIu32 "/root", wanted->module.pid);
	return open_under(wanted, root);
}

static bool is_on_recorded_device(const struct module *module, const struct elf_file *file)
{
	return module->inode && major(file->stamp.device) == module->device_major &&
	       minor(file->stamp.device) == module->device_minor;
}

/* A rebuilt file often gets the old one's inode number, but never its generation. */
static bool is_recorded_inode(const struct module *module, const struct elf_file *file)
{
	return file->stamp.inode == module->inode &&
	       (!file->inode_generation || !module->inode_generation ||
		file->inode_generation == module->inode_generation);
}

/* Without an id: the very file that ran, or one that the user points to. Another file that merely
 * has the right path will do only if the recording knows nothing more. */
static void seek_file_without_id(struct module_search *wanted)
{
	const struct module *module = &wanted->module;
	try_symfs(wanted);
	AUTO(elf_file) *in_place = open_under(wanted, "");
	if (in_place && is_on_recorded_device(module, in_place)) {
		if (is_recorded_inode(module, in_place)) {
			search_offer(&wanted->search, TAKE(in_place));
		} else {
			reject(wanted, "%s is a mismatch: it has been replaced since",
			       wanted->path);
			elf_file_free(TAKE(in_place));
		}
	}
	/* Overlay file systems disguise the device. The inode guards against a reused pid. */
	AUTO(elf_file) *contained = open_in_container(wanted);
	if (contained && is_recorded_inode(module, contained))
		search_offer(&wanted->search, TAKE(contained));
	try_by_name(wanted, wanted->path);
	if (in_place && module->inode && !is_recorded_inode(module, in_place))
		reject(wanted,
		       "%s is not the file that ran, as its inode shows (if it is a true copy, vouch for it with --symfs /)",
		       wanted->path);
	else
		search_offer(&wanted->search, TAKE(in_place));
}

static void seek_file_with_id(struct module_search *wanted)
{
	try_symfs(wanted);
	search_offer(&wanted->search, open_under(wanted, ""));
	/* Different files may have one id, so those that have the name too go first. */
	try_by_name(wanted, wanted->path);
	search_cached_copy(&wanted->search, wanted->places, wanted->path);
	search_by_id(&wanted->search, wanted->places);
	search_offer(&wanted->search, open_in_container(wanted));
	if (wanted->module.pid)
		search_try(&wanted->search, "/proc/%" PRIu32 "/exe", wanted->module.pid);
}

static void seek_vdso(struct module_search *wanted)
{
	/* Compatibility vDSOs, such as [vdso32], are other images than this process has. */
	bool native = strcmp(wanted->path, "[vdso]") == 0;
	if (wanted->has_id)
		search_offer(&wanted->search, host_vdso());
	if (!wanted->has_id && !native)
		return;
	for (size_t i = 0; i + 1 < wanted->places->roots.count; i++)
		search_try(&wanted->search, "%s/vdso.so", wanted->places->roots.items[i]);
	if (wanted->has_id) {
		search_by_id(&wanted->search, wanted->places);
		return;
	}
	try_by_name(wanted, "vdso.so");
	if (host_has_release(wanted->release))
		search_offer(&wanted->search, host_vdso());
}

static void seek_kernel(struct module_search *wanted)
{
	struct search *search = &wanted->search;
	if (!wanted->has_id) {
		try_by_name(wanted, "vmlinux");
		return;
	}
	vec_each(&wanted->places->roots, root) {
		search_try(search, "%s/usr/lib/debug/boot/vmlinux-%s", *root, wanted->release);
		search_try(search, "%s/usr/lib/debug/lib/modules/%s/vmlinux", *root,
			   wanted->release);
		search_try(search, "%s/lib/modules/%s/build/vmlinux", *root, wanted->release);
		search_try(search, "%s/boot/vmlinux-%s", *root, wanted->release);
	}
	search_by_id(search, wanted->places);
}

static void seek_kernel_module(struct module_search *wanted)
{
	try_symfs(wanted);
	if (!wanted->has_id)
		try_by_name(wanted, wanted->path);
	if (wanted->has_id || host_has_release(wanted->release))
		search_offer(&wanted->search, open_under(wanted, ""));
	search_by_id(&wanted->search, wanted->places);
}

static void seek(struct module_search *wanted)
{
	if (wanted->module.kind == MODULE_FILE && wanted->has_id)
		seek_file_with_id(wanted);
	else if (wanted->module.kind == MODULE_FILE)
		seek_file_without_id(wanted);
	else if (wanted->module.kind == MODULE_VDSO)
		seek_vdso(wanted);
	else if (wanted->module.kind == MODULE_KERNEL)
		seek_kernel(wanted);
	else if (wanted->module.kind == MODULE_KERNEL_MODULE)
		seek_kernel_module(wanted);
	else
		return;
	search_servers(&wanted->search, wanted->places);
	if (wanted->search.found)
		return;
	wanted->search.goal = SEARCH_DEBUG;
	search_by_id(&wanted->search, wanted->places);
	search_servers(&wanted->search, wanted->places);
}

static char *explain(const struct module_search *wanted)
{
	struct buffer text = { 0 };
	if (wanted->rejection)
		buffer_add_text(&text, wanted->rejection);
	else
		buffer_printf(&text, "%s is missing", *wanted->path ? wanted->path : "the file");
	if (wanted->search.read_error)
		buffer_printf(&text, ", and %s", wanted->search.read_error);
	if (wanted->has_id)
		buffer_printf(&text, "; the recorded build-id is %s", wanted->search.build_id);
	else
		buffer_add_text(&text, "; no build-id was recorded");
	if (wanted->module.kind == MODULE_VDSO)
		buffer_add_text(
			&text,
			"; copy the recording machine's vDSO to DIR/vdso.so and add --search DIR");
	else
		buffer_add_text(&text, "; point --search DIR or --symfs ROOT at the file that ran");
	return buffer_text(&text);
}

/* Takes the file. */
static struct binary *adopt(struct finder *finder, struct elf_file *file, const char *recorded_path,
			    uint32_t pid)
{
	const uint64_t version = hash_bytes(&file->stamp, sizeof(file->stamp)) + file->origin;
	const uint64_t inode = file->stamp.inode;
	const uint64_t known = inode ? pairmap_get(&finder->by_inode, version, inode) : 0;
	if (known) {
		elf_file_free(file);
		return finder->binaries.items[known - 1];
	}
	struct binary *binary = binary_new(&finder->places, file, recorded_path, pid);
	binary_begin_reading(binary);
	vec_push(&finder->binaries, binary);
	pairmap_put(&finder->by_inode, version, inode, finder->binaries.count);
	return binary;
}

static char *without_deleted_mark(const char *path)
{
	size_t size = strlen(path), mark_size = strlen(DELETED_MARK);
	bool marked = size > mark_size && strcmp(path + size - mark_size, DELETED_MARK) == 0;
	return xstrndup(path, marked ? size - mark_size : size);
}

/* Where the binary is remembered that modules with this id and this text have. */
static struct binary **build_slot(struct finder *finder, const char *build_id, const char *text)
{
	AUTO_FREE char *key =
		xasprintf("%.*s %s", (int)build_id_unpadded_digits(build_id), build_id, text);
	return vec_at(&finder->by_build, interner_add(&finder->builds, key, strlen(key)));
}

static struct binary *known_build(struct finder *finder, const struct module_search *wanted,
				  const char *text)
{
	struct binary *binary =
		wanted->has_id ? *build_slot(finder, wanted->search.build_id, text) : NULL;
	return binary && binary_begin_reading(binary) ? binary : NULL;
}

/* An id alone does not make two modules one file: the linker can be told which to write. */
static struct answer answer_for(struct finder *finder, const struct module *module)
{
	const char *build_id = dictionary_string(finder->dict, module->build_id);
	AUTO_FREE char *path = without_deleted_mark(dictionary_string(finder->dict, module->path));
	struct module_search wanted = {
		.places = &finder->places,
		.module = *module,
		.path = path,
		.release = path_base_name(dictionary_string(finder->dict, module->release)),
		.has_id = build_id_is_known(build_id),
		.search = { .goal = SEARCH_CODE,
			    .build_id = build_id,
			    .mapped_end = module_is_placed(module) ? module->size : 0,
			    .is_kernel_module = module->kind == MODULE_KERNEL_MODULE },
	};
	struct answer answer = { .binary = known_build(finder, &wanted, path) };
	if (answer.binary)
		return answer;

	seek(&wanted);
	answer.binary = wanted.search.found ? adopt(finder, wanted.search.found, path, module->pid)
					    : known_build(finder, &wanted, path_base_name(path));
	if (!answer.binary) {
		answer.why_not = explain(&wanted);
		answer.is_other_format = wanted.is_other_format || !fnmatch("*.dll", path, 0);
	} else if (wanted.has_id) {
		*build_slot(finder, build_id, path) = answer.binary;
		*build_slot(finder, build_id, path_base_name(path)) = answer.binary;
	}
	free(wanted.rejection);
	free(wanted.search.read_error);
	return answer;
}

static void warn_unless_folders(struct finder *finder, const char *flag, const char *const *paths,
				size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct stat status;
		const bool exists = stat(paths[i], &status) == 0;
		if (!exists || !S_ISDIR(status.st_mode))
			warn_once(finder->dict, "%s %s is ignored, since %s", flag, paths[i],
				  !exists && errno == EACCES ? "permission to reach it is denied"
							     : "it is not a folder");
	}
}

static void warn_of_settings(struct finder *finder)
{
	const struct search_paths *paths = finder->paths;
	if (paths->quiet)
		return;
	warn_unless_folders(finder, "--symfs", paths->symfs.items, paths->symfs.count);
	warn_unless_folders(finder, "--search", paths->folders.items, paths->folders.count);
	if (finder->places.debuginfod.lacks_library)
		warn_once(finder->dict, "DEBUGINFOD_URLS is ignored, since " DEBUGINFOD_LIBRARY
					" is not installed");
}

struct binary *finder_find(struct finder *finder, module_id module)
{
	struct answer *answer = vec_at(&finder->answers, module);
	if (unlikely(!answer->binary && !answer->why_not))
		*answer = answer_for(finder, &finder->dict->modules.items[module]);
	return answer->binary;
}

const char *finder_why_not(const struct finder *finder, module_id module)
{
	const char *text =
		module < finder->answers.count ? finder->answers.items[module].why_not : NULL;
	return text ? text : "";
}

bool finder_is_other_format(struct finder *finder, module_id module)
{
	return !finder_find(finder, module) && finder->answers.items[module].is_other_format;
}

static bool check_for_changes(void *context, struct error *err)
{
	const struct finder *finder = context;
	vec_each(&finder->binaries, binary) {
		if (binary_end_reading(*binary))
			continue;
		AUTO_FREE char *change = binary_describe_change(*binary);
		return fail(err, "%s", change);
	}
	return true;
}

struct hook finder_guard(struct finder *finder)
{
	return (struct hook){ check_for_changes, finder };
}

void finder_finish(struct finder *finder)
{
	warn_of_settings(finder);
	vec_each(&finder->binaries, binary)
		if (binary_read_error(*binary))
			dictionary_add_note(finder->dict, "unreadable", 0, 0,
					    "debug information may be missing, since %s",
					    binary_read_error(*binary));
}

struct binary *finder_open(struct finder *finder, const char *path, struct error *err)
{
	struct elf_file *file = elf_file_open(path);
	if (file)
		return adopt(finder, file, path, 0);
	error_set(err, "%s: %s", path, file_failure(errno));
	return NULL;
}

char *finder_locate(struct finder *finder, const char *recorded_path)
{
	return places_locate(&finder->places, recorded_path);
}

void finder_list(struct finder *finder, const char *folder, const char *pattern,
		 void (*visit)(void *context, const char *path), void *context)
{
	catalog_list(finder->places.catalog, pattern, visit, context);
	vec_each(&finder->paths->symfs, root) {
		AUTO_FREE char *path = xasprintf("%s/%s", *root, folder);
		struct catalog *catalog = catalog_new((const char *const[]){ path }, 1);
		catalog_list(catalog, pattern, visit, context);
		catalog_free(catalog);
	}
}

char *finder_cached_kallsyms(struct finder *finder, const char *build_id)
{
	return places_cached(&finder->places, build_id, "kallsyms");
}

const struct cache *finder_cache(const struct finder *finder)
{
	return finder->places.cache;
}
