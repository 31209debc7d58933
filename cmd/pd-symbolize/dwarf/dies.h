/* Helpers for reading DWARF entries (DIEs) that may be damaged. Those that take the image load what
 * they reach, and must be used instead of libdw's own ways to a string or to another unit. */
#ifndef PD_DWARF_DIES_H
#define PD_DWARF_DIES_H
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "common/base/ranges.h"
#include "common/binaries/dwarf_image.h"

/* Visits the entries below a root in file order, and only ever moves forward. */
struct die_iterator {
	Dwarf_Die *die; /* the current entry */
	size_t depth; /* 1 for a child of the root */
	bool damaged;
	VEC(Dwarf_Die) path;
};

void die_iterator_start(struct die_iterator *iter, const Dwarf_Die *root);
void die_iterator_release(struct die_iterator *iter);
/* Moves to the next entry, which is a child of the current one only if `enter` is set; it must be
 * for the root. False at the end. */
bool die_iterator_next(struct die_iterator *iter, bool enter);

/* An attribute of the entry itself; 0 or NULL if it has none. */
uint64_t die_number(Dwarf_Die *die, unsigned attribute);
const char *die_string(struct dwarf_image *image, Dwarf_Die *die, unsigned attribute);

/* Loads the whole unit that the entry is in. False if it is damaged. */
bool die_load_unit(struct dwarf_image *image, Dwarf_Die *die);
/* The same for a unit's root alone, which is as a rule there already. */
bool die_load_root(struct dwarf_image *image, Dwarf_Die *root);

/* Moves to the entry that an attribute refers to. False, and stays, if there is none. */
bool die_follow(struct dwarf_image *image, Dwarf_Die *die, unsigned attribute);
/* The entry that stands in the function's scope, which this one is a copy or the definition of. */
Dwarf_Die die_declaration(struct dwarf_image *image, Dwarf_Die die);
/* An attribute of the entry, or else of the nearest on the way to its declaration. */
uint64_t die_inherited_number(struct dwarf_image *image, Dwarf_Die die, unsigned attribute);
const char *die_inherited_string(struct dwarf_image *image, Dwarf_Die die, unsigned attribute);

/* Adds the entry's address ranges, but not those below `lowest_code`, which is where linkers leave
 * discarded code. Returns whether there were any. */
bool die_add_ranges(Dwarf_Die *die, uint64_t lowest_code, struct ranges *ranges, uint32_t value);

#endif
