/* Chooses among the names that one address has. */
#ifndef PD_ALIASES_H
#define PD_ALIASES_H
#include <string.h>

#include "common/base/alloc.h"

/* In rising order of preference. */
enum binding {
	BINDING_BOUNDARY, /* no function: it only ends the symbol before it */
	BINDING_OBSOLETE, /* kept for old callers, as cfree is for free */
	BINDING_WEAK,
	BINDING_LOCAL,
	BINDING_GLOBAL,
};

struct alias {
	const char *name; /* may end in @VERSION */
	enum binding binding;
	bool sized;
};

/* Above 0 if `a` is the better name, by binding and then by leading underscores. */
int alias_compare(struct alias a, struct alias b);
/* False for a name that only marks a place. */
bool alias_is_function(struct alias alias);

static inline size_t unversioned_length(const char *name)
{
	return *name ? strchrnul(name + 1, '@') - name : 0;
}

/* Whether it is a function's, and without its version is the `length` bytes at `name`. */
static inline bool alias_has_name(struct alias alias, const char *name, size_t length)
{
	return alias.binding != BINDING_BOUNDARY && strncmp(alias.name, name, length) == 0 &&
	       unversioned_length(alias.name) == length;
}

#endif
