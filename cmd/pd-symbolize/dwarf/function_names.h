/* The name of a function that DWARF describes. It is the demangled linkage name where there is one.
 * gcc gives none to static functions and lambdas, so those are qualified by their scopes. */
#ifndef PD_FUNCTION_NAMES_H
#define PD_FUNCTION_NAMES_H
#include "cmd/pd-symbolize/dwarf/dies.h"
#include "cmd/pd-symbolize/symbols/naming.h"

struct function_name {
	string_id shown; /* 0 if the name cannot be read */
	string_id linkage; /* 0 if there is none, or it is the name shown */
	uint32_t declaration_line;
};

struct function_names;

/* Borrows both. */
struct function_names *function_names_new(const struct naming *naming, struct dwarf_image *image);
void function_names_free(struct function_names *names);

/* `die` is a function or an inlined call of one. */
struct function_name function_names_get(struct function_names *names, Dwarf_Die *die);

#endif
