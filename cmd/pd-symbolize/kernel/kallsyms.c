#include "cmd/pd-symbolize/kernel/kallsyms.h"

#include <errno.h>

#include "cmd/pd-symbolize/symbols/elf_symbols.h"
#include "common/io/decompress.h"
#include "common/io/files.h"

#define CACHE_KIND "kallsyms-1"

struct kallsyms {
	struct kernel_table kernel;
	struct interner module_names;
	VEC(struct kernel_table *) modules; /* by number in module_names */
	struct cache_entry *entry; /* what the tables lie in, if they came from the cache */
};

struct line {
	uint64_t address;
	char type;
	char *name, *module;
};

/* One more than the value of each hexadecimal digit. A table, since branches on digits miss. */
static const uint8_t DIGITS[256] = {
	['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['A'] = 11,
	12,	   13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
};

/* "ADDRESS TYPE NAME [MODULE]", followed by a zero byte at `end`. Ends the names in place. */
static bool parse_line(char *text, char *end, struct line *out)
{
	uint64_t address = 0;
	char *at = text;
	for (unsigned digit; (digit = DIGITS[(uint8_t)*at]); at++)
		address = address << 4 | (digit - 1);
	if (at == text || at - text > 16 || end - at < 4 || at[0] != ' ' || at[2] != ' ')
		return false;
	*out = (struct line){ .address = address, .type = at[1], .name = at + 3 };
	if (end[-1] == '\r')
		*--end = '\0';
	char *bracket = end[-1] == ']' ? strchr(out->name, '[') : NULL;
	if (bracket) {
		bracket[-1] = bracket[0] = end[-1] = '\0';
		out->module = bracket + 1;
	}
	return *out->name;
}

static enum binding binding_of(char type)
{
	switch (type) {
	case 'T':
		return BINDING_GLOBAL;
	case 't':
		return BINDING_LOCAL;
	case 'W':
	case 'w':
		return BINDING_WEAK;
	default:
		return BINDING_BOUNDARY;
	}
}

static struct kernel_table *module_named(struct kallsyms *list, const char *name)
{
	struct kernel_table **module =
		vec_at(&list->modules, interner_add(&list->module_names, name, strlen(name)));
	if (!*module) {
		*module = xcalloc(1, sizeof(**module));
		(*module)->lowest = UINT64_MAX;
	}
	return *module;
}

static void add_line(struct kallsyms *list, const struct line *line)
{
	const enum binding binding = binding_of(line->type);
	struct kernel_table *table =
		line->module ? module_named(list, line->module) : &list->kernel;
	if (binding != BINDING_BOUNDARY && line->address < table->lowest)
		table->lowest = line->address;
	if (binding != BINDING_BOUNDARY && line->address > table->highest)
		table->highest = line->address;
	if (!is_mapping_symbol(line->name))
		kernel_table_add(table, line->address, line->name, binding);
}

struct kallsyms *kallsyms_new(void)
{
	struct kallsyms *list = xcalloc(1, sizeof(*list));
	list->kernel.lowest = UINT64_MAX;
	return list;
}

void kallsyms_parse(struct kallsyms *list, struct buffer *text, bool is_last)
{
	char *at = buffer_text(text), *const text_end = at + text->size;
	while (at < text_end) {
		char *end = strchrnul(at, '\n');
		if (end == text_end && !is_last)
			break;
		*end = '\0';
		struct line line;
		if (parse_line(at, end, &line) && line.address)
			add_line(list, &line);
		at = end + 1;
	}
	text->size = at < text_end ? text_end - at : 0;
	memmove(text->bytes, at, text->size);
}

struct kallsyms *kallsyms_load(const char *path, struct error *err)
{
	AUTO_BUFFER bytes = { 0 };
	AUTO_BUFFER plain = { 0 };
	if (!read_regular_file(path, &bytes)) {
		error_set(err, "%s: %s", path, file_failure(errno));
		return NULL;
	}
	const bool compressed = is_compressed(bytes.bytes, bytes.size);
	if (compressed && !decompress_all(bytes.bytes, bytes.size, &plain)) {
		error_set(err, "%s: the compressed data is damaged or cut short", path);
		return NULL;
	}
	struct kallsyms *list = kallsyms_new();
	kallsyms_parse(list, compressed ? &plain : &bytes, true);
	if (kallsyms_is_usable(list))
		return list;
	kallsyms_free(list);
	error_set(err, "%s: no kernel addresses in it; copy /proc/kallsyms as root", path);
	return NULL;
}

void kallsyms_free(struct kallsyms *list)
{
	if (!list)
		return;
	vec_each(&list->modules, module) {
		kernel_table_release(*module);
		free(*module);
	}
	vec_release(&list->modules);
	interner_release(&list->module_names);
	kernel_table_release(&list->kernel);
	cache_entry_free(list->entry);
	free(list);
}

bool kallsyms_is_usable(const struct kallsyms *list)
{
	return list->kernel.count;
}

bool kallsyms_has_modules(const struct kallsyms *list)
{
	return list->modules.count;
}

const struct kernel_table *kallsyms_kernel(struct kallsyms *list)
{
	kernel_table_finish(&list->kernel);
	return &list->kernel;
}

bool kallsyms_address_of(struct kallsyms *list, const char *name, uint64_t *address)
{
	return kernel_table_address_of(kallsyms_kernel(list), name, address);
}

const struct kernel_table *kallsyms_module(struct kallsyms *list, const char *name)
{
	uint32_t number = interner_find(&list->module_names, name, strlen(name));
	if (number == INTERNER_ABSENT)
		return NULL;
	kernel_table_finish(list->modules.items[number]);
	return list->modules.items[number];
}

/* The saved form is the kernel's table, and then each module's name and table. */
size_t kallsyms_save(struct kallsyms *list, bool with_modules, char *out)
{
	size_t size = kernel_table_save(kallsyms_kernel(list), "", out);
	for (size_t i = 0; with_modules && i < list->modules.count; i++) {
		const char *name = list->module_names.keys.items[i].bytes;
		size += kernel_table_save(kallsyms_module(list, name), name,
					  out ? out + size : NULL);
	}
	return size;
}

struct kallsyms *kallsyms_view(const void *bytes, size_t size)
{
	AUTO(kallsyms) *list = kallsyms_new();
	struct cursor in = cursor_over(bytes, size);
	if (!kernel_table_view(&list->kernel, &in))
		return NULL;
	while (in.left) {
		struct kernel_table table;
		const char *name = kernel_table_view(&table, &in);
		if (!name)
			return NULL;
		*module_named(list, name) = table;
	}
	return TAKE(list);
}

void kallsyms_keep(struct kallsyms *list, bool with_modules, const struct cache *cache,
		   const char *key)
{
	AUTO(cache_entry) *draft =
		cache_draft(cache, CACHE_KIND, key, kallsyms_save(list, with_modules, NULL));
	if (!draft)
		return;
	kallsyms_save(list, with_modules, cache_entry_bytes(draft));
	cache_publish(cache, draft);
}

struct kallsyms *kallsyms_find(const struct cache *cache, const char *key)
{
	AUTO(cache_entry) *entry = cache_find(cache, CACHE_KIND, key);
	struct kallsyms *list =
		entry ? kallsyms_view(cache_entry_bytes(entry), cache_entry_size(entry)) : NULL;
	if (list)
		list->entry = TAKE(entry);
	return list;
}
