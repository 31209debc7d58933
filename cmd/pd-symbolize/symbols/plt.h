/* Names the stubs in .plt and its relatives, which have no symbols. The order of stubs depends on
 * the linker, so each is decoded to find the slot that it jumps through, and takes the name of that
 * slot's relocation. */
#ifndef PD_PLT_H
#define PD_PLT_H
#include <libelf.h>

#include "cmd/pd-symbolize/symbols/symtab.h"

/* Adds the sections that hold stubs. */
void plt_add_sections(struct ranges *sections, Elf *elf);
/* `functions` names the targets of IFUNC slots, and lends those names. */
void plt_add_stubs(struct symtab *stubs, Elf *elf, const struct symtab *functions);

#endif
