/* Reduces a row of DWARF call frame information, as libdw finds it, to a rule. */
#ifndef PD_UNWIND_CFI_H
#define PD_UNWIND_CFI_H
#include "cmd/pd-unwind/machines/machine.h"

/* `table` may be NULL. The rule may point into it. */
enum row cfi_rule(Dwarf_CFI *table, const struct machine *machine, uint64_t address,
		  struct rule *rule);
/* The addresses that share a row with `address`. False if it has none. */
bool cfi_row_range(Dwarf_CFI *table, uint64_t address, uint64_t *start, uint64_t *end);

#endif
