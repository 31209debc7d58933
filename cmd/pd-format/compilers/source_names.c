#include "cmd/pd-format/compilers/source_names.h"

#include "common/base/text.h"

static bool is_mangled(const char *name)
{
	return starts_with(name, "_Z");
}

/* What follows the scopes that pd-symbolize put before a name. */
static const char *unqualified(const char *name)
{
	size_t depth = 0;
	for (const char *at = name; *at; at++) {
		/* An operator's own name may hold any of these signs. */
		if (at == name && starts_with(at, "operator") && at[8] && strchr(" (<>-", at[8]))
			break;
		depth += *at == '<' || *at == '(';
		depth -= depth && (*at == '>' || *at == ')');
		if (!depth && starts_with(at, "::"))
			name = ++at + 1;
	}
	return name;
}

const char *source_name(const struct dictionary *dict, const struct source_place *place,
			const char *symbol)
{
	const struct location *at = &place->location;
	const char *name = dictionary_string(dict, at->linkage_name ?: at->function);
	/* The destructor that also frees is a function of its own. */
	if (!place->outer && is_abstract_destructor(name) && strstr(symbol, "D0Ev"))
		return symbol;
	if (at->linkage_name || is_mangled(name))
		return name;
	/* GCC gives no linkage name to C++ that is local to its file. It tries the symbol, and then
	 * the bare name, which several functions may share. */
	return !place->outer && is_mangled(symbol) ? symbol : unqualified(name);
}

bool is_piece_of(const char *symbol, const char *name)
{
	static const char *const MARKS[] = { ".cold", ".part.", ".__part.", ".eh" };
	for (size_t i = 0; i < ARRAY_SIZE(MARKS); i++)
		if (strstr(symbol, MARKS[i]) && !strstr(name, MARKS[i]))
			return true;
	return false;
}

bool is_abstract_destructor(const char *name)
{
	return is_mangled(name) && ends_with(name, "D4Ev");
}
