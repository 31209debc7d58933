/* Reads the symbols of ELF files. The table borrows their names from the file. */
#ifndef PD_ELF_SYMBOLS_H
#define PD_ELF_SYMBOLS_H
#include <gelf.h>

#include "cmd/pd-symbolize/symbols/symtab.h"

/* Adds the table of one type, SHT_SYMTAB or SHT_DYNSYM. The addresses of a kernel module, which is
 * not linked, count from the start of its loaded text. `ran` is the file that ran, or NULL. */
void elf_symbols_add(struct symtab *table, Elf *elf, uint32_t section_type, Elf *ran);
/* Fills a table with the variables of a linked file that have a size, and one address for all
 * threads. `full` has the .symtab and `ran` the .dynsym; either may be NULL. */
void elf_variables_read(struct symtab *table, Elf *full, Elf *ran);
/* Calls `visit` for each symbol in a section of code. */
void elf_symbols_visit(Elf *elf, uint32_t section_type,
		       void (*visit)(void *context, const GElf_Sym *symbol, const char *name),
		       void *context);

/* The value of any defined symbol in .symtab. */
bool elf_symbol_value(Elf *elf, const char *name, uint64_t *value);

/* ARM, AArch64 and RISC-V mark stretches of code and data with symbols such as $t and $d.1. */
static inline bool is_mapping_symbol(const char *name)
{
	return name[0] == '$' && name[1] && strchr("adtx", name[1]) &&
	       (!name[2] || name[2] == '.' || strncmp(name + 1, "xrv", 3) == 0);
}

#endif
