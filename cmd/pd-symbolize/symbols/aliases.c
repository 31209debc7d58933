#include "cmd/pd-symbolize/symbols/aliases.h"

#include "common/base/vec.h"

/* Linker scripts mark the edges of a kernel's text sections. */
static bool is_section_edge(const char *name)
{
	static const char *const edges[] = { "_text", "_stext", "_etext", "_sinittext",
					     "_einittext" };

	for (size_t i = 0; name[1] != '_' && i < ARRAY_SIZE(edges); i++) {
		if (strcmp(name, edges[i]) == 0)
			return true;
	}
	const char *suffix = name[1] == '_' ? strstr(name, "_text_") : NULL;
	return suffix && (strcmp(suffix, "_text_start") == 0 || strcmp(suffix, "_text_end") == 0);
}

static enum binding rank_of(struct alias alias)
{
	if (alias.name[0] != '_' || alias.binding == BINDING_BOUNDARY)
		return alias.binding;
	if (!alias.sized && is_section_edge(alias.name))
		return BINDING_BOUNDARY;
	/* The kernel's second names, for early boot and for 32-bit callers. */
	if (strncmp(alias.name, "__pi_", 5) == 0 || strncmp(alias.name, "__ia32_", 7) == 0)
		return BINDING_OBSOLETE;
	return alias.binding;
}

int alias_compare(struct alias a, struct alias b)
{
	const int order = COMPARE(rank_of(a), rank_of(b));
	return order ? order : COMPARE(strspn(b.name, "_"), strspn(a.name, "_"));
}

bool alias_is_function(struct alias alias)
{
	return rank_of(alias) != BINDING_BOUNDARY;
}
