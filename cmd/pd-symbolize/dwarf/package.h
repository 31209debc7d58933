/* A DWARF package, PROGRAM.dwp, which holds the .dwo files of all of a program's units. */
#ifndef PD_DWARF_PACKAGE_H
#define PD_DWARF_PACKAGE_H
#include "cmd/pd-symbolize/dwarf/dies.h"

struct package;

/* Takes the file. `skeletons` holds the program's own DWARF. NULL if the file is no package. */
struct package *package_new(struct elf_file *file, Elf *skeletons);
void package_free(struct package *package);

/* Finds the root of the entries behind a skeleton unit; it lasts as long as the package. */
bool package_open_unit(struct package *package, Dwarf_Die *skeleton, Dwarf_Die *contents);

#endif
