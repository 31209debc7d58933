/* Finds a kernel's variables in kallsyms, which lists them if it was built with KALLSYMS_ALL. The
 * list has no sizes, so it is believed only in the sections where every object has a name. */
#ifndef PD_KERNEL_VARIABLES_H
#define PD_KERNEL_VARIABLES_H
#include "cmd/pd-symbolize/kernel/kernel_table.h"

/* The name to show for the variable that holds an address, or none. */
string_id kernel_variable(const struct kernel_table *table, const struct naming *naming,
			  uint64_t address);

#endif
