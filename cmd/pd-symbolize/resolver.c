#include "cmd/pd-symbolize/resolver.h"

#include "cmd/pd-symbolize/elf_code.h"
#include "cmd/pd-symbolize/jit_names.h"
#include "cmd/pd-symbolize/kernel/kernel_symbols.h"
#include "common/runtimes/python.h"

#define NOTE_DEBUG_INFO "debug-info"

/* Where the names of one module come from. Once it is open, one of the four pointers is set,
 * or the last two for a file that is not ELF. */
struct module_names {
	bool open;
	struct elf_names *elf; /* of `binary` */
	const struct kernel_table *table;
	struct jit *jit;
	char *why_not;
	struct binary *binary;
	bool by_segments; /* offsets are in the file; otherwise `shift` makes addresses of them */
	uint64_t shift;
	bool had_unnamed, left_unnamed; /* frames that came without a name; that still have none */
};

struct resolver {
	struct naming naming;
	bool want_lines;
	struct finder *finder;
	struct kernel_symbols *kernel;
	struct jit_files *jit_files;
	bool saw_python;
	VEC(struct module_names) modules; /* by module */
	VEC(struct elf_names *) elf_names;
	struct pairmap elf_by_binary; /* -> 1 + an index in elf_names */
	struct lookup_result resolved;
	/* Functions are listed module by module, so one is enough. */
	struct elf_code *code;
	const struct binary *binary_of_code;
};

struct resolver *resolver_new(struct dictionary *dict, const struct search_paths *paths,
			      const struct resolver_options *options, struct error *err)
{
	AUTO(resolver) *resolver = xcalloc(1, sizeof(*resolver));
	resolver->naming = (struct naming){ dict, options->style };
	resolver->want_lines = options->want_lines;
	resolver->finder = finder_new(dict, paths);
	resolver->jit_files = jit_files_new(dict, resolver->finder, options->want_code);
	struct kernel_options kernel = { options->kallsyms, options->vmlinux, options->want_lines,
					 options->input_is_pipe };
	resolver->kernel = kernel_symbols_new(dict, resolver->finder, &kernel, err);
	return resolver->kernel ? TAKE(resolver) : NULL;
}

void resolver_free(struct resolver *resolver)
{
	if (!resolver)
		return;
	vec_each(&resolver->modules, names) {
		jit_free(names->jit);
		free(names->why_not);
	}
	elf_code_free(resolver->code);
	vec_each(&resolver->elf_names, elf)
		elf_names_free(*elf);
	vec_release(&resolver->modules);
	vec_release(&resolver->elf_names);
	vec_release(&resolver->resolved.levels);
	pairmap_release(&resolver->elf_by_binary);
	jit_files_free(resolver->jit_files);
	kernel_symbols_free(resolver->kernel);
	finder_free(resolver->finder);
	free(resolver);
}

void resolver_stop_reading_ahead(struct resolver *resolver)
{
	kernel_symbols_stop_reading_ahead(resolver->kernel);
}

static enum module_kind kind_of(const struct resolver *resolver, module_id module)
{
	return resolver->naming.dict->modules.items[module].kind;
}

static struct elf_names *names_of_binary(struct resolver *resolver, struct binary *binary)
{
	uint64_t known = pairmap_get(&resolver->elf_by_binary, (uintptr_t)binary, 0);
	if (known)
		return resolver->elf_names.items[known - 1];
	struct elf_names *elf = elf_names_new(binary, &resolver->naming, resolver->want_lines);
	vec_push(&resolver->elf_names, elf);
	pairmap_put(&resolver->elf_by_binary, (uintptr_t)binary, 0, resolver->elf_names.count);
	return elf;
}

static void publish_shifts(struct dictionary *dict, module_id module,
			   const struct module_names *names)
{
	struct shift items[MOST_SHIFTS] = { { 0, names->shift } };
	const size_t count = names->by_segments ? binary_code_shifts(names->binary, items) : 1;
	dictionary_set_shifts(dict, module, (struct shifts){ items, count });
}

static struct module_names open_module(struct resolver *resolver, module_id module)
{
	struct module_names names = { .open = true };
	enum module_kind kind = kind_of(resolver, module);
	if (kind == MODULE_KERNEL || kind == MODULE_KERNEL_MODULE) {
		struct kernel_names found = kernel_symbols_find(resolver->kernel, module);
		names.table = found.table;
		names.binary = found.binary;
		names.why_not = found.why_not;
		names.shift = found.shift;
	} else if (kind != MODULE_JIT) {
		names.by_segments = true;
		names.binary = finder_find(resolver->finder, module);
		if (!names.binary)
			names.why_not = xstrdup(finder_why_not(resolver->finder, module));
	}
	if (jit_files_process(resolver->jit_files, module)) {
		names.shift =
			kind == MODULE_JIT ? 0 : resolver->naming.dict->modules.items[module].base;
		names.jit = jit_open(resolver->jit_files, &resolver->naming, module,
				     resolver->want_lines);
	}
	if (names.binary && binary_begin_reading(names.binary)) {
		names.elf = names_of_binary(resolver, names.binary);
		publish_shifts(resolver->naming.dict, module, &names);
	}
	return names;
}

static struct module_names *names_of_module(struct resolver *resolver, module_id module)
{
	struct module_names *names = vec_at(&resolver->modules, module);
	if (!names->open)
		*names = open_module(resolver, module);
	return names;
}

void resolver_open_file(struct resolver *resolver, const struct frame *frame)
{
	const enum module_kind kind = kind_of(resolver, frame->module);
	if (kind == MODULE_FILE || kind == MODULE_VDSO)
		names_of_module(resolver, frame->module);
}

bool resolver_has_work(const struct resolver *resolver, const struct frame *frame)
{
	enum module_kind kind = kind_of(resolver, frame->module);
	if ((frame->flags & FRAME_NO_OFFSET) || kind == MODULE_UNKNOWN || kind == MODULE_BPF ||
	    kind >= MODULE_KIND_COUNT)
		return false;
	return !frame->symbol.level_count ||
	       (resolver->want_lines && !(frame->flags & FRAME_LINES) && kind != MODULE_JIT);
}

/* A return address may be the first of the next function or line, so the call is what counts. */
static uint64_t offset_to_look_up(const struct module_names *names, const struct frame *frame)
{
	uint64_t offset = frame->offset;
	if (names->elf && elf_names_has_thumb(names->elf))
		offset &= ~(uint64_t)1;
	return offset - ((frame->flags & FRAME_RETURN) && offset);
}

static bool address_of(const struct module_names *names, uint64_t offset, uint64_t *address)
{
	*address = offset + names->shift;
	return !names->by_segments || binary_address(names->binary, offset, address);
}

/* NULL if no ELF file names the frame. */
static const struct elf_names *place_in_elf(struct resolver *resolver, const struct frame *frame,
					    uint64_t *address)
{
	const struct module_names *names = names_of_module(resolver, frame->module);
	return names->elf && address_of(names, offset_to_look_up(names, frame), address)
		       ? names->elf
		       : NULL;
}

bool resolver_would_wait(struct resolver *resolver, const struct frame *frame)
{
	if (!resolver_has_work(resolver, frame))
		return false;
	if (kind_of(resolver, frame->module) == MODULE_KERNEL &&
	    kernel_symbols_are_being_read(resolver->kernel))
		return true;
	uint64_t address;
	const struct elf_names *elf = place_in_elf(resolver, frame, &address);
	return elf && elf_names_would_wait(elf, address);
}

uint64_t resolver_turn(struct resolver *resolver, const struct frame *frame)
{
	/* Opening the kernel would wait for its symbols. */
	if (!resolver_has_work(resolver, frame) ||
	    kind_of(resolver, frame->module) == MODULE_KERNEL)
		return 0;
	uint64_t address;
	const struct elf_names *elf = place_in_elf(resolver, frame, &address);
	return elf ? elf_names_turn(elf, address) : 0;
}

bool resolver_needs_time(struct resolver *resolver, const struct frame *frame)
{
	const struct module *module = &resolver->naming.dict->modules.items[frame->module];
	if (module->kind != MODULE_JIT && !module_is_placed(module))
		return false;
	const struct module_names *names = names_of_module(resolver, frame->module);
	return names->jit &&
	       jit_needs_time(names->jit, offset_to_look_up(names, frame) + names->shift);
}

static bool resolve(struct resolver *resolver, const struct module_names *names, uint64_t offset,
		    uint64_t time)
{
	struct lookup_result *out = &resolver->resolved;
	uint64_t address = offset + names->shift;
	bool found = false;
	if (names->jit)
		found = jit_resolve(names->jit, address, time, out);
	else if (names->table)
		found = kernel_table_resolve(names->table, &resolver->naming, address, out);
	else if (names->elf && binary_begin_reading(names->binary) &&
		 address_of(names, offset, &address))
		found = elf_names_resolve(names->elf, address, out);
	out->symbol.start += offset - address;
	return found;
}

/* Keeps the pieces of an unnamed function together. */
static bool give_start(const struct module_names *names, uint64_t offset, struct frame *frame)
{
	uint64_t address, start;
	if (!names->elf || frame->symbol.start || !binary_begin_reading(names->binary) ||
	    !address_of(names, offset, &address) ||
	    !elf_names_unnamed_start(names->elf, address, &start) || address - start >= offset)
		return false;
	frame->symbol.start = offset - (address - start);
	return true;
}

static void look_for_python(struct resolver *resolver, const struct frame *frame)
{
	const char *name = dictionary_string(resolver->naming.dict, frame->symbol.levels->function);
	resolver->saw_python |= *name == *PYTHON_INTERPRETER && !strcmp(name, PYTHON_INTERPRETER);
}

bool resolver_name(struct resolver *resolver, struct frame *frame, uint64_t time)
{
	struct module_names *names = names_of_module(resolver, frame->module);
	const struct lookup_result *resolved = &resolver->resolved;
	bool found = resolve(resolver, names, offset_to_look_up(names, frame), time);
	bool was_named = frame->symbol.level_count;
	names->had_unnamed |= !was_named;
	names->left_unnamed |= !was_named && !found;
	if (!found && !was_named)
		return give_start(names, offset_to_look_up(names, frame), frame);
	if (!found || (was_named && !resolved->has_lines))
		return false;
	frame->symbol = resolved->symbol;
	frame->symbol.levels = resolved->levels.items;
	frame->symbol.level_count = resolved->levels.count;
	frame->flags |= resolved->has_lines ? FRAME_LINES : 0;
	if (!was_named)
		look_for_python(resolver, frame);
	return true;
}

bool resolver_demangle(struct resolver *resolver, struct frame *frame)
{
	if (frame->symbol.level_count != 1 || frame->symbol.levels[0].linkage_name ||
	    (frame->flags & (FRAME_NO_OFFSET | FRAME_LINES)))
		return false;
	struct location level = frame->symbol.levels[0];
	level.linkage_name = level.function;
	level.function = naming_show_passing(&resolver->naming, level.linkage_name);
	if (level.function == level.linkage_name)
		return false;
	resolver->resolved.levels.count = 0;
	vec_push(&resolver->resolved.levels, level);
	frame->symbol.levels = resolver->resolved.levels.items;
	return true;
}

static bool function_in_elf(struct resolver *resolver, const struct module_names *names,
			    const struct frame *frame, struct function_source *out,
			    struct error *err)
{
	if (resolver->binary_of_code != names->binary) {
		elf_code_free(resolver->code);
		resolver->code = elf_code_new(names->binary, names->elf, &resolver->naming);
		resolver->binary_of_code = names->binary;
	}
	const uint64_t offset = offset_to_look_up(names, frame);
	uint64_t address;
	const bool is_placed = address_of(names, offset, &address);
	if (!elf_code_function(resolver->code, is_placed ? address : NO_ADDRESS, out, err))
		return false;
	return (frame->symbol.level_count &&
		offset - frame->symbol.start == address - out->code.address) ||
	       fail(err,
		    "%s does not agree with the stream on where it starts; decode the recording again",
		    binary_path(names->binary));
}

bool resolver_function_source(struct resolver *resolver, const struct frame *frame,
			      struct function_source *out, struct error *err)
{
	const struct dictionary *dict = resolver->naming.dict;
	const enum module_kind kind = kind_of(resolver, frame->module);
	if (frame->flags & FRAME_NO_OFFSET || kind == MODULE_UNKNOWN || kind == MODULE_BPF)
		return fail(err, "no file holds it");
	const struct module_names *names = names_of_module(resolver, frame->module);
	const struct location symbol = frame_location(frame, 0);
	if (names->jit && (!names->why_not || frame->symbol.level_count))
		return jit_function(names->jit, frame->symbol.start + names->shift,
				    dictionary_string(dict, symbol.linkage_name ?: symbol.function),
				    out, err);
	if (names->table)
		return fail(
			err,
			"kallsyms has only names; give pd-symbolize the kernel's ELF file, with --vmlinux");
	if (!names->binary)
		return fail(err, "%s", names->why_not);
	if (binary_begin_reading(names->binary))
		return function_in_elf(resolver, names, frame, out, err);
	AUTO_FREE char *change = binary_describe_change(names->binary);
	return fail(err, "%s", change);
}

struct data_names resolver_data_names(struct resolver *resolver, module_id module)
{
	const enum module_kind kind = kind_of(resolver, module);
	if (kind == MODULE_FILE)
		return (struct data_names){ .binary = finder_find(resolver->finder, module) };
	if (kind != MODULE_KERNEL)
		return (struct data_names){ 0 };
	const struct module_names *names = names_of_module(resolver, module);
	return (struct data_names){ names->binary, names->table, true, names->shift };
}

const struct naming *resolver_naming(const struct resolver *resolver)
{
	return &resolver->naming;
}

static void explain_unnamed(struct dictionary *dict, module_id module,
			    const struct module_names *names)
{
	if (names->jit && (!names->why_not || jit_is_expected(names->jit))) {
		jit_explain_unnamed(names->jit, module);
		return;
	}
	AUTO_FREE char *late_cause = names->binary ? binary_describe_change(names->binary) : NULL;
	const char *cause = late_cause ? late_cause : names->why_not;
	const char *name = dictionary_module_name(dict, module);
	if (cause)
		dictionary_add_note(dict, NOTE_NO_BINARY, module, 0, "%s", cause);
	else if (!names->binary)
		dictionary_add_note(dict, NOTE_STRIPPED, module, 0,
				    "the symbols of %s do not cover every address", name);
	else if (names->elf && elf_names_is_go(names->elf))
		dictionary_add_note(
			dict, NOTE_STRIPPED, module, 0,
			"%s has no symbol for its C code, or for code that Go's own table cannot name; build it without -ldflags='-s -w'",
			binary_path(names->binary));
	else
		dictionary_add_note(
			dict, NOTE_STRIPPED, module, 0,
			"%s has no symbol for some addresses; install its debug file%s%s, or point --search DIR at an unstripped copy",
			binary_path(names->binary),
			*binary_build_id(names->binary) ? ", with build-id " : "",
			binary_build_id(names->binary));
}

static void write_notes(struct resolver *resolver, module_id module)
{
	struct dictionary *dict = resolver->naming.dict;
	const struct module_names *names = &resolver->modules.items[module];
	if (names->left_unnamed)
		explain_unnamed(dict, module, names);

	const char *problem = names->elf ? elf_names_problem(names->elf) : NULL;
	if (problem)
		dictionary_add_note(dict, NOTE_DEBUG_INFO, module, 0, "%s", problem);

	if (names->jit)
		jit_tell_doubts(names->jit, module);
}

static bool tried_names(const void *context, module_id module)
{
	const struct resolver *resolver = context;
	return module < resolver->modules.count && resolver->modules.items[module].had_unnamed;
}

static bool tried_dwarf(const void *context, module_id module)
{
	const struct resolver *resolver = context;
	const struct elf_names *elf =
		module < resolver->modules.count ? resolver->modules.items[module].elf : NULL;
	return elf && elf_names_debug_info(elf);
}

static bool has_jit_code(const struct dictionary *dict)
{
	vec_each(&dict->modules, module)
		if (module->kind == MODULE_JIT)
			return true;
	return false;
}

void resolver_write_notes(struct resolver *resolver)
{
	struct dictionary *dict = resolver->naming.dict;
	dictionary_drop_notes(dict, NOTE_NO_BINARY, tried_names, resolver);
	dictionary_drop_notes(dict, NOTE_STRIPPED, tried_names, resolver);
	dictionary_drop_notes(dict, NOTE_DEBUG_INFO, tried_dwarf, resolver);
	for (module_id module = 0; module < resolver->modules.count; module++)
		write_notes(resolver, module);
	if (resolver->saw_python && !has_jit_code(dict))
		dictionary_add_note(
			dict, NOTE_HINT, 0, 0,
			"only the Python interpreter's own functions are shown; for the program's, " PYTHON_FLAG);
	finder_finish(resolver->finder);
}

struct hook resolver_guard(struct resolver *resolver)
{
	return finder_guard(resolver->finder);
}
