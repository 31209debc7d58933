#include "common/jit/jit_files.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/io/files.h"
#include "common/jit/lineage.h"
#include "common/sample/sample.h"

/* While a recording is still being made, its processes add to the files. They are read again for at
 * most about one part in this many of the time. */
#define REREADING_SHARE 10

struct jit_files {
	struct dictionary *dict;
	struct finder *finder;
	bool keeps_bytes;
	struct interner paths;
	VEC(struct jit_file *) by_path;
	VEC(struct jit_process *) by_module;
	VEC(struct jit_file *) strangers; /* the perf maps that the user has pointed to */
	bool listed_strangers;
	struct pairmap is_claimed; /* by file: some process has it under its own number */
	uint64_t next_reading;
};

struct jit_files *jit_files_new(struct dictionary *dict, struct finder *finder, bool keep_bytes)
{
	struct jit_files *files = xmalloc(sizeof(*files));
	*files = (struct jit_files){ .dict = dict, .finder = finder, .keeps_bytes = keep_bytes };
	return files;
}

void jit_files_free(struct jit_files *files)
{
	if (!files)
		return;
	vec_each(&files->by_path, file) {
		code_map_release(&(*file)->map);
		buffer_release(&(*file)->bytes);
		free((*file)->path);
		free(*file);
	}
	vec_each(&files->by_module, process) {
		if (*process)
			vec_release(&(*process)->sources);
		free(*process);
	}
	interner_release(&files->paths);
	vec_release(&files->by_path);
	vec_release(&files->by_module);
	vec_release(&files->strangers);
	pairmap_release(&files->is_claimed);
	free(files);
}

static bool read_if_changed(const struct jit_files *files, struct jit_file *file)
{
	struct stat status;
	AUTO_BUFFER bytes = { 0 };
	if (stat(file->path, &status) != 0 || (uint64_t)status.st_size == file->size)
		return false;
	file->read_failure = read_regular_file(file->path, &bytes) ? 0 : errno;
	if (file->read_failure)
		return false;
	code_map_release(&file->map);
	file->size = bytes.size;
	file->damage = file->is_dump ? jitdump_parse(&file->map, bytes.bytes, bytes.size)
				     : perf_map_parse(&file->map, bytes.bytes, bytes.size);
	if (file->is_dump && files->keeps_bytes)
		SWAP(file->bytes, bytes);
	return true;
}

static bool is_dump_path(const char *path)
{
	return !fnmatch("jit-*.dump", path_base_name(path), 0);
}

/* Takes the path, and gives NULL for NULL. */
static struct jit_file *file_at(struct jit_files *files, char *path)
{
	if (!path)
		return NULL;
	AUTO_FREE char *real = starts_with(path, "/proc/") ? NULL : realpath(path, NULL);
	const char *key = real ?: path;
	struct jit_file **file =
		vec_at(&files->by_path, interner_add(&files->paths, key, strlen(key)));
	if (*file) {
		free(path);
		return *file;
	}
	*file = xmalloc(sizeof(**file));
	**file = (struct jit_file){ .path = path, .is_dump = is_dump_path(path) };
	read_if_changed(files, *file);
	return *file;
}

/* What a live process is called inside its container, which is what it names its files after. */
static uint32_t innermost_pid(uint32_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu32 "/status", pid);
	AUTO_BUFFER status = { 0 };
	char *line =
		read_regular_file(path, &status) ? strstr(buffer_text(&status), "\nNSpid:") : NULL;
	if (!line)
		return pid;
	*strchrnul(line + 1, '\n') = '\0';
	const char *last = strrchr(line, '\t');
	return last ? strtoul(last, NULL, 10) : pid;
}

/* Takes the path. */
static char *if_regular(char *path)
{
	if (is_regular_file(path))
		return path;
	free(path);
	return NULL;
}

static char *locate(struct finder *finder, uint32_t pid, const char *path, const char *inner_path)
{
	return finder_locate(finder, path)
		       ?: if_regular(xasprintf("/proc/%" PRIu32 "/root%s", pid, inner_path))
		       ?: if_regular(xstrdup(path));
}

static struct jit_file *find_dump(struct jit_files *files, uint32_t pid, const char *recorded)
{
	AUTO_FREE char *name = xasprintf("jit-%" PRIu32 ".dump", pid);
	return file_at(files, is_dump_path(recorded)
				      ? locate(files->finder, pid, recorded, recorded)
				      : finder_locate(files->finder, name));
}

static struct jit_file *find_map(struct jit_files *files, uint32_t pid)
{
	AUTO_FREE char *outer = xasprintf("/tmp/perf-%" PRIu32 ".map", pid);
	AUTO_FREE char *inner = xasprintf("/tmp/perf-%" PRIu32 ".map", innermost_pid(pid));
	return file_at(files, locate(files->finder, pid, outer, inner));
}

static void add_source(struct jit_files *files, struct jit_process *process,
		       struct jit_source source)
{
	if (!source.file)
		return;
	vec_push(&process->sources, source);
	pairmap_put(&files->is_claimed, (uintptr_t)source.file, 0, true);
}

static void find_sources(struct jit_files *files, const struct module *module,
			 struct jit_process *process)
{
	struct dictionary *dict = files->dict;
	const char *path = dictionary_string(dict, module->path);
	struct jit_file *dump = find_dump(files, module->pid, path);
	process->missing_dump = !dump && is_dump_path(path) ? path : NULL;
	add_source(files, process, (struct jit_source){ .file = dump });
	add_source(files, process, (struct jit_source){ .file = find_map(files, module->pid) });

	const struct lineage lineage =
		lineage_decode(module->anchor, &process->inheritance_is_sure, dict);
	for (const struct ancestor *each = lineage.ancestors;
	     each < lineage.ancestors + lineage.count; each++) {
		/* Its map would name the code that the times of its jitdump rule out. */
		struct jit_file *file =
			find_dump(files, each->pid, dictionary_string(dict, each->jitdump))
				?: find_map(files, each->pid);
		add_source(files, process, (struct jit_source){ file, true, each->forked });
	}
}

static bool is_described_by_runtime(const struct jit_files *files, module_id id)
{
	const struct module *module = &files->dict->modules.items[id];
	return module->kind == MODULE_JIT ||
	       (module_is_placed(module) && finder_is_other_format(files->finder, id));
}

const struct jit_process *jit_files_process(struct jit_files *files, module_id id)
{
	if (!is_described_by_runtime(files, id))
		return NULL;
	struct jit_process **known = vec_at(&files->by_module, id);
	if (likely(*known))
		return *known;
	const struct module module = files->dict->modules.items[id];
	struct jit_process *process = *known = xcalloc(1, sizeof(*process));
	process->pid = module.pid;
	process->runtime = runtime_named(dictionary_string(files->dict, module.release));
	find_sources(files, &module, process);
	return process;
}

static void add_stranger(void *context, const char *path)
{
	struct jit_files *files = context;
	vec_push(&files->strangers, file_at(files, xstrdup(path)));
}

/* A map from a container has the number that its process had there, which no recording gives. But
 * addresses are random, so seldom does another process's map have the same ones. */
static struct jit_function find_among_strangers(struct jit_files *files, uint64_t address)
{
	if (!files->listed_strangers)
		finder_list(files->finder, "/tmp", "perf-[0-9]*.map", add_stranger, files);
	files->listed_strangers = true;
	struct jit_function found = { 0 };
	vec_each(&files->strangers, file) {
		const struct jit_function next = {
			*file, code_map_find(&(*file)->map, address, NO_TIME).code,
			.doubt = JIT_OTHER_PID
		};
		if (!next.code || pairmap_get(&files->is_claimed, (uintptr_t)*file, 0))
			continue;
		if (found.file && strcmp(jit_function_name(found), jit_function_name(next)))
			return (struct jit_function){ 0 };
		found = next;
	}
	return found;
}

static struct jit_function function_in(const struct jit_process *process,
				       const struct jit_source *source, struct jit_match match)
{
	const bool timed = source->file->map.timed;
	const bool may_be_later =
		source->is_inherited && !process->inheritance_is_sure && !(timed && source->forked);
	return (struct jit_function){ source->file, match.code,
				      timed && match.shared && !source->is_inherited,
				      match.ambiguous ? JIT_REUSED
				      : may_be_later  ? JIT_AFTER_FORK
						      : JIT_CERTAIN };
}

struct jit_function jit_files_peek(struct jit_files *files, const struct jit_process *process,
				   uint64_t address, uint64_t time)
{
	if (!process->sources.count)
		return find_among_strangers(files, address);
	struct jit_function to_come = { 0 }; /* its own, but not known to be loaded yet */
	vec_each(&process->sources, source) {
		const struct code_map *map = &source->file->map;
		const struct jit_match match = code_map_find(
			map, address, source->is_inherited ? source->forked ?: NO_TIME : time);
		const bool is_early = map->timed && !match.is_loaded;
		if (!match.code ||
		    (source->is_inherited ? is_early && source->forked : !!to_come.file))
			continue;
		struct jit_function found = function_in(process, source, match);
		if (!source->is_inherited && is_early) {
			to_come = found;
			continue;
		}
		found.needs_time |= to_come.file != NULL;
		return found;
	}
	return to_come;
}

static bool read_again(struct jit_files *files, const struct jit_process *process)
{
	const uint64_t started = process->sources.count ? clock_nanoseconds() : 0;
	if (started < files->next_reading)
		return false;
	bool changed = false;
	vec_each(&process->sources, source)
		changed |= read_if_changed(files, source->file);
	if (changed)
		files->next_reading = started + (clock_nanoseconds() - started) * REREADING_SHARE;
	return changed;
}

struct jit_function jit_files_find(struct jit_files *files, const struct jit_process *process,
				   uint64_t address, uint64_t time)
{
	const struct jit_function found = jit_files_peek(files, process, address, time);
	return found.file || !read_again(files, process)
		       ? found
		       : jit_files_peek(files, process, address, time);
}
