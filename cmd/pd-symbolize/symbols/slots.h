/* The slots that the dynamic linker fills in with addresses, and the names of what they point to.
 */
#ifndef PD_SLOTS_H
#define PD_SLOTS_H
#include <libelf.h>

#include "cmd/pd-symbolize/symbols/symtab.h"

struct slots {
	struct pairmap index; /* address -> 1 + an index in names */
	VEC(const char *) names; /* borrowed */
	VEC(uint64_t) lazy; /* addresses, in the order of .rela.plt */
};

/* `functions` names the targets that have no symbol in the relocation, and lends those names. */
void slots_read(struct slots *slots, Elf *elf, const struct symtab *functions);
void slots_release(struct slots *slots);

/* NULL if it has none. */
static inline const char *slots_name(const struct slots *slots, uint64_t address)
{
	const uint64_t known = pairmap_get(&slots->index, address, 0);
	return known ? slots->names.items[known - 1] : NULL;
}

/* Adds each slot of the GOT that has a name, since the program does not change those. Calls within
 * one file that go through it, as Rust's do, are named too. */
void slots_add_names(struct symtab *table, Elf *elf, const struct symtab *functions);

#endif
