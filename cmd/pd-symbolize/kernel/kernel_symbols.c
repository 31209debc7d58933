#include "cmd/pd-symbolize/kernel/kernel_symbols.h"

#include "cmd/pd-symbolize/kernel/layout.h"
#include "cmd/pd-symbolize/kernel/live_kallsyms.h"
#include "cmd/pd-symbolize/symbols/elf_symbols.h"
#include "common/binaries/build_id.h"
#include "common/binaries/host.h"
#include "common/io/files.h"

#define NOTE_KERNEL "kernel"
#define KERNEL_CURE                                                                                \
	"give --kallsyms FILE, a copy of the recording machine's /proc/kallsyms, or --vmlinux FILE"

struct kernel_symbols {
	struct dictionary *dict;
	struct finder *finder;
	struct kernel_options options;
	struct kallsyms *given_list;
	struct binary *given_image;
	struct live_kallsyms *live;
	VEC(struct kallsyms *) lists; /* by number in `list_paths`; NULL if one is unusable */
	struct interner list_paths;
	module_id modules_seen, latest_kernel;
	bool given_list_differs; /* from that kernel */
};

/* One module being looked for. */
struct request {
	struct kernel_symbols *kernel;
	module_id id;
	struct module module;
	const char *build_id, *release, *anchor;
	struct kernel_names found;
};

struct kernel_symbols *kernel_symbols_new(struct dictionary *dict, struct finder *finder,
					  const struct kernel_options *options, struct error *err)
{
	struct kernel_symbols *kernel = xcalloc(1, sizeof(*kernel));
	*kernel = (struct kernel_symbols){ .dict = dict, .finder = finder, .options = *options };
	if (options->kallsyms) {
		kernel->given_list = kallsyms_load(options->kallsyms, err);
	} else {
		AUTO_FREE char *running_id = host_kernel_build_id();
		AUTO_FREE char *copy = finder_cached_kallsyms(finder, running_id);
		kernel->live = live_kallsyms_new("", copy, finder_cache(finder));
		if (options->read_ahead && !options->vmlinux)
			live_kallsyms_read_ahead(kernel->live);
	}
	if (options->vmlinux)
		kernel->given_image = finder_open(finder, options->vmlinux, err);
	if (kernel->given_image && !binary_symtab_elf(kernel->given_image))
		error_set(err, "%s: no symbol table in it; give the unstripped vmlinux",
			  options->vmlinux);
	if (!error_is_set(err))
		return kernel;
	kernel_symbols_free(kernel);
	return NULL;
}

void kernel_symbols_free(struct kernel_symbols *kernel)
{
	if (!kernel)
		return;
	live_kallsyms_free(kernel->live);
	kallsyms_free(kernel->given_list);
	vec_each(&kernel->lists, list)
		kallsyms_free(*list);
	vec_release(&kernel->lists);
	interner_release(&kernel->list_paths);
	free(kernel);
}

void kernel_symbols_stop_reading_ahead(struct kernel_symbols *kernel)
{
	if (kernel->live)
		live_kallsyms_pause(kernel->live);
}

bool kernel_symbols_are_being_read(const struct kernel_symbols *kernel)
{
	return kernel->live && live_kallsyms_is_reading(kernel->live);
}

/* Is false, for `return refuse(...)`. The first reason is kept. */
static bool refuse(struct request *request, const char *format, ...) PRINTF_LIKE(2, 3);
static bool refuse(struct request *request, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	if (!request->found.why_not)
		request->found.why_not = xvasprintf(format, args);
	va_end(args);
	return false;
}

static bool has_recorded_size(struct request *request, struct kernel_extent extent,
			      const char *path)
{
	const enum kernel_fit fit = kernel_fit(&request->module, extent);
	if (fit == KERNEL_IN_DOUBT)
		dictionary_add_note(
			request->kernel->dict, NOTE_KERNEL, request->id, 0,
			"kernel names may be wrong: %s may be another kernel's, since its _etext is not where the recorded kernel ends; " KERNEL_CURE,
			path);
	return fit != KERNEL_DIFFERS ||
	       refuse(request,
		      "%s is another kernel's: neither its _etext nor its _edata is where the recorded kernel ends",
		      path);
}

/* `vouched` says that a build-id ties the list to the recording. */
static bool use_list(struct request *request, struct kallsyms *list, const char *path, bool vouched)
{
	if (!kallsyms_is_usable(list))
		return refuse(
			request,
			"%s hides its addresses from this user (see the sysctl kernel.kptr_restrict)",
			path);
	if (*request->anchor && !kallsyms_address_of(list, request->anchor, &request->found.shift))
		return refuse(request, "%s has no symbol %s", path, request->anchor);
	if (!vouched &&
	    !has_recorded_size(request, extent_of_list(list, request->found.shift), path))
		return false;
	request->found.table = kallsyms_kernel(list);
	return true;
}

static bool use_image(struct request *request, struct binary *binary)
{
	Elf *elf = binary ? binary_symtab_elf(binary) : NULL;
	if (!elf)
		return false;
	const char *path = binary_path(binary), *build_id = binary_build_id(binary);
	if (build_id_is_known(request->build_id) && !build_id_equal(request->build_id, build_id))
		return refuse(request, "%s is a mismatch: it has %s%s", path,
			      *build_id ? "build-id " : "no build-id", build_id);
	if (*request->anchor && !elf_symbol_value(elf, request->anchor, &request->found.shift))
		return refuse(request, "%s has no symbol %s", path, request->anchor);
	if (!build_id_is_known(request->build_id) &&
	    !has_recorded_size(request, extent_of_image(elf, request->found.shift), path))
		return false;
	request->found.binary = binary;
	return true;
}

/* By build-id if both sides have one, and otherwise by release. */
static bool is_running(const struct request *request, const char *running_id)
{
	if (build_id_is_known(request->build_id) && build_id_is_known(running_id))
		return build_id_equal(request->build_id, running_id);
	return host_has_release(request->release);
}

static bool use_running_kernel(struct request *request)
{
	AUTO_FREE char *running_id = host_kernel_build_id();
	const bool vouched = build_id_is_known(request->build_id) && build_id_is_known(running_id);
	return request->kernel->live && is_running(request, running_id) &&
	       use_list(request, live_kallsyms_core(request->kernel->live), "/proc/kallsyms",
			vouched);
}

/* `path` may be NULL. */
static struct kallsyms *list_at(struct kernel_symbols *kernel, const char *path)
{
	if (!path)
		return NULL;
	const uint32_t number = interner_add(&kernel->list_paths, path, strlen(path));
	if (number == kernel->lists.count)
		vec_push(&kernel->lists, kallsyms_load(path, &(struct error){ 0 }));
	return kernel->lists.items[number];
}

/* The list that perf record --kcore saved with the recording, or NULL. The caller frees it. */
static char *saved_list_path(const struct kernel_symbols *kernel, const struct module *core)
{
	const char *path = dictionary_string(kernel->dict, core->path);
	if (strcmp(path_base_name(path), "kallsyms"))
		return NULL;
	return is_regular_file(path) ? xstrdup(path) : finder_locate(kernel->finder, path);
}

static bool use_saved_list(struct request *request)
{
	AUTO_FREE char *path = saved_list_path(request->kernel, &request->module);
	struct kallsyms *list = list_at(request->kernel, path);
	return list && use_list(request, list, path, false);
}

static bool use_cached_list(struct request *request)
{
	AUTO_FREE char *path = finder_cached_kallsyms(request->kernel->finder, request->build_id);
	struct kallsyms *list = list_at(request->kernel, path);
	return list && use_list(request, list, path, true);
}

static bool use_found_image(struct request *request)
{
	return use_image(request, finder_find(request->kernel->finder, request->id));
}

static bool find_kernel(struct request *request)
{
	struct kernel_symbols *kernel = request->kernel;
	if (use_image(request, kernel->given_image))
		return true;
	if (kernel->given_list)
		return use_list(request, kernel->given_list, kernel->options.kallsyms, false);
	/* Only the user can know that a list is from the same boot, so that nothing has moved. */
	if (!*request->anchor)
		return use_saved_list(request) ||
		       refuse(request,
			      "the kernel's address was hidden from perf record (see the sysctl kernel.kptr_restrict)");
	if ((kernel->options.want_lines && use_found_image(request)) || use_saved_list(request) ||
	    use_running_kernel(request) || use_cached_list(request) || use_found_image(request))
		return true;
	if (!*request->release && !build_id_is_known(request->build_id))
		return refuse(request, "the recording does not say which kernel it was made on");
	return refuse(request,
		      "the symbols of kernel %s are missing, since it is not the one running here",
		      *request->release ? request->release : request->build_id);
}

/* As the kernel spells it: "[snd-pcm]" and "/lib/snd-pcm.ko.xz" are snd_pcm. */
static char *module_name(const char *recorded)
{
	const char *start = path_base_name(recorded);
	start += *start == '[';
	char *name = xstrndup(start, strcspn(start, "]."));
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static bool find_anchor(const struct kernel_symbols *kernel, struct kallsyms *list,
			const struct module *core, uint64_t *address)
{
	return core->anchor &&
	       kallsyms_address_of(list, dictionary_string(kernel->dict, core->anchor), address);
}

/* The kernel that a module is taken to belong to; zeros until the stream has named one. */
static struct module latest_kernel(struct kernel_symbols *kernel)
{
	const struct module *modules = kernel->dict->modules.items;
	const module_id before = kernel->latest_kernel;
	for (; kernel->modules_seen < kernel->dict->modules.count; kernel->modules_seen++)
		if (modules[kernel->modules_seen].kind == MODULE_KERNEL)
			kernel->latest_kernel = kernel->modules_seen;
	const struct module *core = &modules[kernel->latest_kernel];
	struct kallsyms *list = kernel->given_list;
	uint64_t anchor;
	if (list && kernel->latest_kernel != before)
		kernel->given_list_differs =
			find_anchor(kernel, list, core, &anchor) &&
			kernel_fit(core, extent_of_list(list, anchor)) == KERNEL_DIFFERS;
	return *core;
}

static bool use_module_in(struct request *request, struct kallsyms *list, const char *path,
			  const char *name)
{
	struct dictionary *dict = request->kernel->dict;
	const struct kernel_table *symbols = kallsyms_module(list, name);
	if (!symbols)
		return false;
	const struct module core = latest_kernel(request->kernel);
	if (list == request->kernel->given_list && request->kernel->given_list_differs)
		return refuse(request, "%s is another kernel's", path);
	uint64_t anchor;
	const bool other_boot =
		find_anchor(request->kernel, list, &core, &anchor) && anchor != core.base;
	if (!place_module(&request->module, symbols, other_boot, &request->found.shift))
		dictionary_add_note(
			dict, NOTE_KERNEL, request->id, 0,
			"names in [%s] may be wrong: %s has it at another address, and does not say where it starts; give --kallsyms FILE, a copy from the boot that was recorded",
			name, path);
	request->found.table = symbols;
	return true;
}

static bool use_module_file(struct request *request)
{
	struct binary *binary = finder_find(request->kernel->finder, request->id);
	if (!binary)
		return refuse(request, "%s", finder_why_not(request->kernel->finder, request->id));
	Elf *elf = binary_symtab_elf(binary);
	if (elf && module_starts_with_stubs(elf))
		return refuse(
			request,
			"%s does not say where its code starts, since the kernel puts stubs before it",
			binary_path(binary));
	request->found.binary = binary;
	return true;
}

static bool find_module(struct request *request)
{
	struct kernel_symbols *kernel = request->kernel;
	const struct module *module = &request->module;
	AUTO_FREE char *name = module_name(
		dictionary_string(kernel->dict, module->name ? module->name : module->path));
	if (kernel->given_list &&
	    use_module_in(request, kernel->given_list, kernel->options.kallsyms, name))
		return true;
	const struct module core = latest_kernel(kernel);
	AUTO_FREE char *saved_path = saved_list_path(kernel, &core);
	struct kallsyms *saved = list_at(kernel, saved_path);
	if (saved && use_module_in(request, saved, saved_path, name))
		return true;
	AUTO_FREE char *running_id = host_kernel_module_build_id(name);
	if (kernel->live && is_running(request, running_id) &&
	    use_module_in(request, live_kallsyms_with(kernel->live, name), "/proc/kallsyms", name))
		return true;
	return use_module_file(request);
}

struct kernel_names kernel_symbols_find(struct kernel_symbols *kernel, module_id module)
{
	struct request request = { kernel, module, kernel->dict->modules.items[module],
				   .found = { 0 } };
	request.build_id = dictionary_string(kernel->dict, request.module.build_id);
	request.release = dictionary_string(kernel->dict, request.module.release);
	request.anchor = dictionary_string(kernel->dict, request.module.anchor);
	bool is_module = request.module.kind == MODULE_KERNEL_MODULE;
	bool found = is_module ? find_module(&request) : find_kernel(&request);

	AUTO_FREE char *cause = TAKE(request.found.why_not);
	if (found && cause)
		dictionary_add_note(kernel->dict, NOTE_KERNEL, module, 0,
				    "%s; other kernel symbols were used", cause);
	if (found)
		return request.found;
	if (is_module)
		request.found.why_not = xasprintf(
			"%s; give --kallsyms FILE, a copy of the recording machine's /proc/kallsyms",
			cause);
	else if (build_id_is_known(request.build_id))
		request.found.why_not = xasprintf("%s; the recorded build-id is %s; " KERNEL_CURE,
						  cause, request.build_id);
	else
		request.found.why_not = xasprintf("%s; " KERNEL_CURE, cause);
	return request.found;
}
