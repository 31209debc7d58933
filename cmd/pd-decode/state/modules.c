#include "cmd/pd-decode/state/modules.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "common/base/text.h"
#include "common/io/files.h"
#include "common/sample/sample.h"

static module_id add_unknown(struct dictionary *dict, const char *name)
{
	return dictionary_add_module(dict,
				     &(struct module){ .kind = MODULE_UNKNOWN,
						       .name = dictionary_add_string(dict, name) });
}

void modules_init(struct modules *modules, struct dictionary *dict,
		  const struct recording *recording)
{
	*modules = (struct modules){ .dict = dict,
				     .recording = recording,
				     .builds.recording = recording };
	modules->unknown = add_unknown(dict, "[unknown]");
	modules->guest_kernel = add_unknown(dict, "[guest.kernel.kallsyms]");
	builds_survey(&modules->builds);
}

void modules_release(struct modules *modules)
{
	builds_release(&modules->builds);
	pairmap_release(&modules->replacements);
	pairmap_release(&modules->first_at_path);
	pairmap_release(&modules->next_at_path);
}

/* Remembers a module of a pipe in case its build-id is still to come. */
static void await_build_id(struct modules *modules, module_id module, string_id path)
{
	if (pairmap_get(&modules->next_at_path, module, 0))
		return;
	/* One more than the next module, so that the end of the list is not "absent". */
	pairmap_put(&modules->next_at_path, module, 0,
		    pairmap_get(&modules->first_at_path, path, 0) + 1);
	pairmap_put(&modules->first_at_path, path, 0, module);
}

/* `listed_as` is the path under which the recording would list its build-id. */
static module_id add_identified(struct modules *modules, struct module *module,
				const struct map_record *map, const char *listed_as)
{
	struct dictionary *dict = modules->dict;
	char hex[2 * BUILD_ID_MOST + 1];
	build_id_to_hex(map->build_id, map->build_id_size, hex);
	struct build_verdict verdict = { .build_id = hex };
	if (!*hex)
		verdict = builds_identify(&modules->builds, listed_as, &map->file);
	if (verdict.doubtful)
		dictionary_add_note(
			dict, "ambiguous", 0, 0,
			"several files were mapped from %s, and may have been given one another's names; record with --buildid-mmap",
			map->path);
	module->build_id = dictionary_add_string(dict, verdict.build_id);
	if (module->kind != MODULE_FILE)
		module->release = dictionary_add_string(dict, modules->recording->features.release);
	module_id id = dictionary_add_module(dict, module);
	if (!module->build_id && modules->recording->piped)
		await_build_id(modules, id, dictionary_add_string(dict, listed_as));
	return id;
}

void modules_notice_build_id(struct modules *modules, const char *path)
{
	struct dictionary *dict = modules->dict;
	const struct listed_build_id *listed =
		features_build_id(&modules->recording->features, path);
	string_id key = dictionary_add_string(dict, path);
	module_id id = listed ? pairmap_get(&modules->first_at_path, key, 0) : 0;
	if (!id)
		return;
	pairmap_put(&modules->first_at_path, key, 0, 0);
	for (; id; id = pairmap_get(&modules->next_at_path, id, 0) - 1) {
		struct module module = dict->modules.items[id];
		module.build_id = dictionary_add_string(dict, listed->hex);
		pairmap_put(&modules->replacements, id, 0, dictionary_add_module(dict, &module));
	}
	modules->revision++;
}

/* perf inject --mmap2-buildids writes maps under the names of the files that perf reads for them.
 */
static bool is_injected_jit(const char *path)
{
	return !fnmatch("/tmp/perf-[0-9]*.map", path, FNM_PATHNAME);
}

static bool is_injected_vdso(const char *path)
{
	return !fnmatch("/tmp/perf-vdso*.so-??????", path, FNM_PATHNAME);
}

/* Memory that perf calls "[JIT] tid N" when it can be executed. */
static bool is_anonymous(const char *path)
{
	return !*path || is_injected_jit(path) || !strcmp(path, "//anon") ||
	       !strcmp(path, "[heap]") || starts_with(path, "/dev/zero") ||
	       starts_with(path, "/anon_hugepage") || starts_with(path, "[stack") ||
	       starts_with(path, "/SYSV");
}

/* Memory that has a name but no file, as JIT compilers that never write and execute at once use. */
static bool is_named_memory(const struct map_record *map)
{
	return !map->build_id_size &&
	       (starts_with(map->path, "/memfd:") || starts_with(map->path, "[anon:") ||
		starts_with(map->path, "[anon_shmem:"));
}

static module_id add_jit(struct modules *modules, const struct map_record *map)
{
	struct dictionary *dict = modules->dict;
	AUTO_FREE char *name = is_anonymous(map->path) ? xasprintf("[JIT] tid %" PRIu32, map->pid)
			       : *map->path == '['     ? xstrdup(map->path)
						       : xstrdup(path_base_name(map->path));
	struct module module = {
		.kind = MODULE_JIT,
		.name = dictionary_add_string(dict, name),
		.path = dictionary_add_string(dict,
					      is_injected_jit(map->path) ? "//anon" : map->path),
		.pid = map->pid,
	};
	return dictionary_add_module(dict, &module);
}

static module_id add_vdso(struct modules *modules, const struct map_record *map)
{
	string_id name = dictionary_add_string(modules->dict, "[vdso]");
	struct module module = { .kind = MODULE_VDSO, .name = name, .pid = map->pid };
	/* A 64-bit kernel has another image for 32-bit processes, and maps it under the same name.
	 */
	const char *arch = modules->recording->features.arch;
	bool compat =
		map->end <= UINT32_MAX && (!arch || strstr(arch, "64") || !strcmp(arch, "s390x"));
	const char *path = compat ? "[vdso32]" : "[vdso]";
	module.path = dictionary_add_string(modules->dict, path);
	return add_identified(modules, &module, map, path);
}

static module_id add_file(struct modules *modules, const struct map_record *map)
{
	struct module module = {
		.kind = MODULE_FILE,
		.name = dictionary_add_string(modules->dict, path_base_name(map->path)),
		.path = dictionary_add_string(modules->dict, map->path),
		.device_major = map->file.device_major,
		.device_minor = map->file.device_minor,
		.inode = map->file.inode,
		.inode_generation = map->file.generation,
		.pid = map->pid,
	};
	return add_identified(modules, &module, map, map->path);
}

module_id modules_add_file(struct modules *modules, struct module *module,
			   const struct map_record *map)
{
	return add_identified(modules, module, map, map->path);
}

struct mapping modules_map_user(struct modules *modules, const struct map_record *map)
{
	struct mapping mapping = { .start = map->start,
				   .end = map->end,
				   .offset = map->start,
				   .executable = map->executable };
	if (is_anonymous(map->path) || is_named_memory(map) || map->jit_code) {
		mapping.module = map->executable ? add_jit(modules, map) : modules->unknown;
	} else if (!strcmp(map->path, "[vdso]") || is_injected_vdso(map->path)) {
		/* Old kernels give its address as its offset. */
		mapping.offset = 0;
		mapping.module = add_vdso(modules, map);
	} else if (*map->path == '[') {
		mapping.module = add_unknown(modules->dict, map->path);
	} else {
		mapping.offset = map->offset;
		mapping.module = add_file(modules, map);
	}
	return mapping;
}

module_id modules_add_area(struct modules *modules, const char *name)
{
	return add_unknown(modules->dict, name);
}

module_id modules_add_anonymous(struct modules *modules, const struct map_record *map)
{
	return add_unknown(modules->dict, is_anonymous(map->path) ? ANONYMOUS_DATA
					  : *map->path == '['	  ? map->path
								  : path_base_name(map->path));
}

module_id modules_add_kernel(struct modules *modules, const struct map_record *map)
{
	string_id name = dictionary_add_string(modules->dict, KERNEL_NAME);
	const string_id symbols =
		dictionary_add_string(modules->dict, modules->recording->kallsyms);
	struct module module = { .kind = MODULE_KERNEL, .name = name, .path = symbols ?: name };
	const char *bracket = strchr(map->path, ']');
	/* simpleperf gives the anchor's address only as the start of the map. */
	uint64_t base = map->offset ? map->offset : map->start;
	/* perf inject drops the anchor from the name, and starts the map where it was. */
	const bool injected = !strcmp(map->path, KERNEL_NAME) && map->build_id;
	if (bracket && (bracket[1] || injected) && base) {
		module.anchor =
			dictionary_add_string(modules->dict, injected ? "_text" : bracket + 1);
		module.base = base;
		module.size = map->start == base ? map->end - base : 0;
	}
	return add_identified(modules, &module, map, KERNEL_NAME);
}

/* /lib/modules/.../dm-mod.ko.xz is [dm_mod]. */
static char *kernel_module_name(const char *path)
{
	if (*path == '[')
		return xstrdup(path);
	const char *file = path_base_name(path), *suffix = strstr(file, ".ko");
	char *name =
		xasprintf("[%.*s]", (int)(suffix ? (size_t)(suffix - file) : strlen(file)), file);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

module_id modules_add_kernel_module(struct modules *modules, const struct map_record *map)
{
	AUTO_FREE char *name = kernel_module_name(map->path);
	struct module module = {
		.kind = MODULE_KERNEL_MODULE,
		.name = dictionary_add_string(modules->dict, name),
		.path = dictionary_add_string(modules->dict, map->path),
		.base = map->start,
		.size = map->end - map->start,
	};
	return add_identified(modules, &module, map, map->path);
}

module_id modules_add_ksymbol(struct modules *modules, const struct ksymbol_record *symbol)
{
	struct module module = {
		.kind = MODULE_BPF,
		.name = dictionary_add_string(modules->dict, symbol->name),
		.base = symbol->start,
	};
	return dictionary_add_module(modules->dict, &module);
}

void modules_check_jit_clock(struct modules *modules)
{
	const struct events *events = &modules->recording->events;
	if (events->list.count && !events->list.items->attr.monotonic_clock)
		dictionary_add_note(
			modules->dict, "jit-clock", 0, 0,
			"the samples and the jitdump have different clocks, so JIT code that reuses an address may be misnamed; record with perf record -k mono");
}

module_id modules_current(struct modules *modules, module_id module)
{
	return pairmap_get(&modules->replacements, module, 0) ?: module;
}

void modules_refresh(struct modules *modules, struct addrspace **space)
{
	struct mapping map = { 0 };
	for (const struct mapping *next; (next = addrspace_next(*space, map.end));) {
		map = *next;
		map.module = modules_current(modules, next->module);
		if (map.module != next->module)
			addrspace_map(space, &map);
	}
}
