/* Helpers for reading DWARF entries (DIEs) that may be damaged. */
#ifndef PD_DWARF_WALK_H
#define PD_DWARF_WALK_H
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "cmd/pd-symbolize/symbols/spans.h"

/* Visits the entries below a root in file order, and only ever moves forward. */
struct walk {
	Dwarf_Die *die; /* the current entry */
	size_t depth; /* 1 for a child of the root */
	bool damaged;
	VEC(Dwarf_Die) path;
};

void walk_start(struct walk *walk, const Dwarf_Die *root);
void walk_release(struct walk *walk);
/* Moves to the next entry, which is a child of the current one only if `enter` is set; it must be
 * for the root. False at the end. */
bool walk_next(struct walk *walk, bool enter);

/* An attribute of the entry itself; 0 or NULL if it has none. */
uint64_t die_number(Dwarf_Die *die, unsigned attribute);
const char *die_string(Dwarf_Die *die, unsigned attribute);

/* Adds the entry's address ranges, but not those below `lowest_code`, which is where linkers leave
 * discarded code. Returns whether there were any. */
bool die_add_ranges(Dwarf_Die *die, uint64_t lowest_code, struct spans *spans, uint32_t value);

#endif
