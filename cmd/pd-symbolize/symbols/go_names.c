#include "cmd/pd-symbolize/symbols/go_names.h"

/* More can only come from a tree that loops. */
#define DEEPEST_INLINING 256

/* False if the tree is damaged. */
static bool add_levels(const struct go_names *names, const struct go_function *function,
		       uint64_t address, locations *levels)
{
	struct dictionary *dict = names->naming->dict;
	struct go_place place = { .is_inlined = true, .call = address };
	while (place.is_inlined) {
		place = go_place_at(names->table, function, place.call);
		if (!place.function || levels->count == DEEPEST_INLINING)
			return false;
		vec_push(levels,
			 (struct location){ .function = dictionary_add_string(dict, place.function),
					    .file = dictionary_add_string(dict, place.file),
					    .line = place.line,
					    .declaration_line = place.declaration_line });
	}
	array_reverse(levels->items, levels->count);
	return true;
}

/* The linker adds .abi0 to assembly, and spells out the types that Go 1.18 to 1.20 leave as [...].
 */
static void add_linkage_name(const struct go_names *names, const struct go_function *function,
			     struct lookup_result *out)
{
	const char *symbol = symtab_name_starting_at(names->symbols, function->start);
	if (!symbol || !strcmp(symbol, function->name))
		return;
	const string_id linkage_name = dictionary_add_string(names->naming->dict, symbol);
	struct location *level = out->levels.items;
	if (names->naming->style == NAMES_MANGLED)
		level->function = linkage_name;
	else
		level->linkage_name = linkage_name;
	if (strstr(function->name, "[...]"))
		out->symbol.twin = linkage_name;
}

bool go_names_resolve(const struct go_names *names, uint64_t address, bool with_lines,
		      struct lookup_result *out)
{
	struct go_function function;
	if (!names->table || !go_table_find(names->table, address, &function))
		return false;
	out->symbol = (struct symbol){ .start = function.start };
	out->end = go_code_end(names->table, &function);
	out->levels.count = 0;
	out->has_lines = with_lines && add_levels(names, &function, address, &out->levels);
	if (!out->has_lines) {
		out->levels.count = 0;
		vec_push(&out->levels,
			 (struct location){ .function = dictionary_add_string(names->naming->dict,
									      function.name) });
	}
	add_linkage_name(names, &function, out);
	return address < out->end;
}
