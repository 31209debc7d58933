#include "cmd/pd-symbolize/kernel/kallsyms.h"

#include <errno.h>

#include "cmd/pd-symbolize/symbols/elf_symbols.h"
#include "common/io/decompress.h"
#include "common/io/files.h"

/* The list gives no sizes, so a symbol reaches to the next one, but no further than this. */
#define LONGEST_FUNCTION ((uint64_t)256 << 10)
#define SHORTEST_USUAL_LINE 32

struct kallsyms {
	char *text;
	struct symtab kernel;
	struct interner module_names;
	VEC(struct module_symbols *) modules;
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

static struct module_symbols *module_named(struct kallsyms *list, const char *name)
{
	struct module_symbols **module =
		vec_at(&list->modules, interner_add(&list->module_names, name, strlen(name)));
	if (!*module) {
		*module = xcalloc(1, sizeof(**module));
		(*module)->lowest = UINT64_MAX;
	}
	return *module;
}

static void add_line(struct kallsyms *list, const struct line *line)
{
	struct symtab_entry entry = { .name = line->name, .binding = binding_of(line->type) };
	struct symtab *table = &list->kernel;
	if (line->module) {
		struct module_symbols *module = module_named(list, line->module);
		if (entry.binding != BINDING_BOUNDARY && line->address < module->lowest)
			module->lowest = line->address;
		if (entry.binding != BINDING_BOUNDARY && line->address > module->highest)
			module->highest = line->address;
		table = &module->table;
	}
	if (!is_mapping_symbol(line->name))
		symtab_add(table, line->address, range_end(line->address, LONGEST_FUNCTION), entry);
}

struct kallsyms *kallsyms_parse(struct buffer *text)
{
	struct kallsyms *list = xcalloc(1, sizeof(*list));
	list->text = buffer_text(text);
	char *text_end = list->text + text->size;
	vec_reserve(&list->kernel.entries, text->size / SHORTEST_USUAL_LINE);
	vec_reserve(&list->kernel.ranges.all, text->size / SHORTEST_USUAL_LINE);
	*text = (struct buffer){ 0 };

	for (char *at = list->text; at < text_end;) {
		char *end = strchrnul(at, '\n');
		*end = '\0';
		struct line line;
		if (parse_line(at, end, &line) && line.address)
			add_line(list, &line);
		at = end + 1;
	}
	symtab_finish(&list->kernel);
	return list;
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
	struct kallsyms *list = kallsyms_parse(compressed ? &plain : &bytes);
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
		symtab_release(&(*module)->table);
		free(*module);
	}
	vec_release(&list->modules);
	interner_release(&list->module_names);
	symtab_release(&list->kernel);
	free(list->text);
	free(list);
}

bool kallsyms_is_usable(const struct kallsyms *list)
{
	return list->kernel.ranges.all.count;
}

struct symtab *kallsyms_kernel(struct kallsyms *list)
{
	return &list->kernel;
}

bool kallsyms_address_of(const struct kallsyms *list, const char *name, uint64_t *address)
{
	for (size_t i = 0; i < list->kernel.ranges.all.count; i++) {
		const struct range *range = &list->kernel.ranges.all.items[i];
		if (strcmp(list->kernel.entries.items[range->value].name, name) == 0) {
			*address = range->start;
			return true;
		}
	}
	return false;
}

struct module_symbols *kallsyms_module(struct kallsyms *list, const char *name)
{
	uint32_t number = interner_find(&list->module_names, name, strlen(name));
	if (number == INTERNER_ABSENT)
		return NULL;
	struct module_symbols *module = list->modules.items[number];
	if (!module->finished)
		symtab_finish(&module->table);
	module->finished = true;
	return module;
}
