#include "cmd/pd-symbolize/resolver.h"

#include "cmd/pd-symbolize/image.h"
#include "cmd/pd-symbolize/jit/jit.h"
#include "cmd/pd-symbolize/kernel/kernel.h"

#define NOTE_AMBIGUOUS "ambiguous"
#define NOTE_DEBUG_INFO "debug-info"

/* Where the names of one module come from. Once it is open, one of the four pointers is set. */
struct source {
	bool open;
	struct image *image; /* of `binary` */
	struct symtab *table;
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
	struct kernel *kernel;
	VEC(struct source) sources; /* by module */
	VEC(struct image *) images;
	struct pairmap image_by_binary; /* -> 1 + an index in images */
	struct lookup_result resolved;
};

struct resolver *resolver_new(struct dictionary *dict, const struct search_paths *paths,
			      const struct resolver_options *options, struct error *err)
{
	AUTO(resolver) *resolver = xcalloc(1, sizeof(*resolver));
	resolver->naming = (struct naming){ dict, options->style };
	resolver->want_lines = options->want_lines;
	resolver->finder = finder_new(dict, paths);
	struct kernel_options kernel = { options->kallsyms, options->vmlinux, options->want_lines,
					 options->input_is_pipe };
	resolver->kernel = kernel_new(dict, resolver->finder, &kernel, err);
	return resolver->kernel ? TAKE(resolver) : NULL;
}

void resolver_free(struct resolver *resolver)
{
	if (!resolver)
		return;
	vec_each(&resolver->sources, source) {
		jit_free(source->jit);
		free(source->why_not);
	}
	vec_each(&resolver->images, image)
		image_free(*image);
	vec_release(&resolver->sources);
	vec_release(&resolver->images);
	vec_release(&resolver->resolved.levels);
	pairmap_release(&resolver->image_by_binary);
	kernel_free(resolver->kernel);
	finder_free(resolver->finder);
	free(resolver);
}

void resolver_stop_reading_ahead(struct resolver *resolver)
{
	kernel_stop_reading_ahead(resolver->kernel);
}

static enum module_kind kind_of(const struct resolver *resolver, module_id module)
{
	return resolver->naming.dict->modules.items[module].kind;
}

static struct image *image_of(struct resolver *resolver, struct binary *binary)
{
	uint64_t known = pairmap_get(&resolver->image_by_binary, (uintptr_t)binary, 0);
	if (known)
		return resolver->images.items[known - 1];
	struct image *image = image_new(binary, &resolver->naming, resolver->want_lines);
	vec_push(&resolver->images, image);
	pairmap_put(&resolver->image_by_binary, (uintptr_t)binary, 0, resolver->images.count);
	return image;
}

static struct source open_source(struct resolver *resolver, module_id module)
{
	struct source source = { .open = true };
	enum module_kind kind = kind_of(resolver, module);
	if (kind == MODULE_JIT) {
		source.jit =
			jit_open(resolver->finder, &resolver->naming, module, resolver->want_lines);
	} else if (kind == MODULE_KERNEL || kind == MODULE_KERNEL_MODULE) {
		struct kernel_source found = kernel_find(resolver->kernel, module);
		source.table = found.table;
		source.binary = found.binary;
		source.why_not = found.why_not;
		source.shift = found.shift;
	} else {
		source.by_segments = true;
		source.binary = finder_find(resolver->finder, module);
		if (!source.binary)
			source.why_not = xstrdup(finder_why_not(resolver->finder, module));
	}
	if (source.binary && binary_begin_reading(source.binary))
		source.image = image_of(resolver, source.binary);
	return source;
}

static struct source *source_of(struct resolver *resolver, module_id module)
{
	struct source *source = vec_at(&resolver->sources, module);
	if (!source->open)
		*source = open_source(resolver, module);
	return source;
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
static uint64_t offset_to_look_up(const struct source *source, const struct frame *frame)
{
	uint64_t offset = frame->offset;
	if (source->image && image_has_thumb(source->image))
		offset &= ~(uint64_t)1;
	return offset - ((frame->flags & FRAME_RETURN) && offset);
}

bool resolver_needs_time(struct resolver *resolver, const struct frame *frame)
{
	if (kind_of(resolver, frame->module) != MODULE_JIT)
		return false;
	const struct source *source = source_of(resolver, frame->module);
	return jit_needs_time(source->jit, offset_to_look_up(source, frame));
}

static bool resolve(struct resolver *resolver, const struct source *source, uint64_t offset,
		    uint64_t time)
{
	struct lookup_result *out = &resolver->resolved;
	uint64_t address = offset + source->shift;
	bool found = false;
	if (source->jit)
		found = jit_resolve(source->jit, address, time, out);
	else if (source->table)
		found = symtab_resolve(source->table, &resolver->naming, address, out);
	else if (source->image && binary_begin_reading(source->binary) &&
		 (!source->by_segments || binary_address(source->binary, offset, &address)))
		found = image_resolve(source->image, address, out);
	out->symbol.start += offset - address;
	return found;
}

bool resolver_name(struct resolver *resolver, struct frame *frame, uint64_t time)
{
	struct source *source = source_of(resolver, frame->module);
	const struct lookup_result *resolved = &resolver->resolved;
	bool found = resolve(resolver, source, offset_to_look_up(source, frame), time);
	bool was_named = frame->symbol.level_count;
	source->had_unnamed |= !was_named;
	source->left_unnamed |= !was_named && !found;
	if (!found || (was_named && !resolved->has_lines))
		return false;
	frame->symbol = resolved->symbol;
	frame->symbol.levels = resolved->levels.items;
	frame->symbol.level_count = resolved->levels.count;
	frame->flags |= resolved->has_lines ? FRAME_LINES : 0;
	return true;
}

bool resolver_demangle(struct resolver *resolver, struct frame *frame)
{
	if (frame->symbol.level_count != 1 || frame->symbol.linkage_name ||
	    (frame->flags & (FRAME_NO_OFFSET | FRAME_LINES)))
		return false;
	struct location level = frame->symbol.levels[0];
	string_id mangled = level.function;
	level.function =
		naming_show(&resolver->naming, dictionary_string(resolver->naming.dict, mangled));
	if (level.function == mangled)
		return false;
	resolver->resolved.levels.count = 0;
	vec_push(&resolver->resolved.levels, level);
	frame->symbol.levels = resolver->resolved.levels.items;
	frame->symbol.linkage_name = mangled;
	return true;
}

static void explain_unnamed(struct dictionary *dict, module_id module, const struct source *source)
{
	AUTO_FREE char *late_cause = source->jit      ? jit_why_not(source->jit)
				     : source->binary ? binary_describe_change(source->binary)
						      : NULL;
	const char *cause = late_cause ? late_cause : source->why_not;
	const char *name = dictionary_module_name(dict, module);
	if (cause)
		dictionary_add_note(dict, NOTE_NO_BINARY, module, 0, "%s", cause);
	else if (!source->binary)
		dictionary_add_note(dict, NOTE_STRIPPED, module, 0,
				    "the symbols of %s do not cover every address", name);
	else
		dictionary_add_note(
			dict, NOTE_STRIPPED, module, 0,
			"%s has no symbol for some addresses; install its debug file%s%s, or point --search DIR at an unstripped copy",
			binary_path(source->binary),
			*binary_build_id(source->binary) ? ", with build-id " : "",
			binary_build_id(source->binary));
}

static void write_notes(struct resolver *resolver, module_id module)
{
	struct dictionary *dict = resolver->naming.dict;
	const struct source *source = &resolver->sources.items[module];
	if (source->left_unnamed)
		explain_unnamed(dict, module, source);

	const char *trouble = source->image ? image_trouble(source->image) : NULL;
	if (trouble)
		dictionary_add_note(dict, NOTE_DEBUG_INFO, module, 0, "%s", trouble);

	AUTO_FREE char *ambiguity = source->jit ? jit_ambiguity(source->jit) : NULL;
	if (ambiguity)
		dictionary_add_note(dict, NOTE_AMBIGUOUS, module, 0, "%s", ambiguity);
}

static bool tried_names(const void *context, module_id module)
{
	const struct resolver *resolver = context;
	return module < resolver->sources.count && resolver->sources.items[module].had_unnamed;
}

static bool tried_dwarf(const void *context, module_id module)
{
	const struct resolver *resolver = context;
	const struct image *image =
		module < resolver->sources.count ? resolver->sources.items[module].image : NULL;
	return image && image_has_dwarf(image);
}

void resolver_write_notes(struct resolver *resolver)
{
	struct dictionary *dict = resolver->naming.dict;
	dictionary_drop_notes(dict, NOTE_NO_BINARY, tried_names, resolver);
	dictionary_drop_notes(dict, NOTE_STRIPPED, tried_names, resolver);
	dictionary_drop_notes(dict, NOTE_DEBUG_INFO, tried_dwarf, resolver);
	for (module_id module = 0; module < resolver->sources.count; module++)
		write_notes(resolver, module);
	finder_finish(resolver->finder);
}

struct hook resolver_guard(struct resolver *resolver)
{
	return finder_guard(resolver->finder);
}
