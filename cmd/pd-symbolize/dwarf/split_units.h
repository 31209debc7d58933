/* Opens the .dwo files, or the package of them, that hold the entries of split compilation units.
 */
#ifndef PD_SPLIT_UNITS_H
#define PD_SPLIT_UNITS_H
#include "cmd/pd-symbolize/dwarf/dies.h"
#include "common/base/hash.h"
#include "common/binaries/finder.h"

/* A copy of the binary's units, which libdw takes to lie in some folder. */
struct skeletons {
	Elf *elf;
	Dwarf *dwarf;
};

/* Set `binary` in a zeroed one. */
struct split_units {
	struct binary *binary;
	/* Private. */
	struct package *package;
	bool sought_package;
	struct interner folders;
	VEC(struct skeletons) handles; /* by number in `folders` */
};

/* Finds the root of the entries behind a skeleton unit; it lasts until the release. On failure,
 * `missing` is where the file should be, which the caller frees, or NULL if the unit names none. */
bool split_units_open(struct split_units *units, Dwarf_Die *skeleton, Dwarf_Die *contents,
		      char **missing);
void split_units_release(struct split_units *units);

#endif
