/* Names addresses from a Go program's own table, so that stripping it changes nothing. */
#ifndef PD_GO_NAMES_H
#define PD_GO_NAMES_H
#include "cmd/pd-symbolize/symbols/symtab.h"
#include "common/runtimes/go_table.h"

/* All are borrowed. */
struct go_names {
	const struct go_table *table; /* NULL if the program is not Go's */
	const struct symtab *symbols; /* for the linker's names, where those differ */
	const struct naming *naming;
};

/* False if the address is in no Go function. */
bool go_names_resolve(const struct go_names *names, uint64_t address, bool with_lines,
		      struct lookup_result *out);

#endif
