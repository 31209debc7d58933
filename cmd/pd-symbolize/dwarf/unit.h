/* The functions, inlined calls and lines of one compilation unit. The unit is indexed when an
 * address first falls in it, and a function's inlined calls likewise. */
#ifndef PD_DWARF_UNIT_H
#define PD_DWARF_UNIT_H
#include "cmd/pd-symbolize/dwarf/function_names.h"
#include "cmd/pd-symbolize/dwarf/line_table.h"
#include "cmd/pd-symbolize/symbols/lookup_result.h"

/* What the units of one file share. */
struct unit_context {
	struct dictionary *dict;
	struct function_names *names;
	struct line_sections sections;
	bool damaged; /* set when something cannot be read */
};

struct unit;

/* `contents` is the root of the unit's entries: `root` itself, unless they are in a .dwo file. */
struct unit *unit_new(struct unit_context *context, Dwarf_Die *root, const Dwarf_Die *contents);
void unit_free(struct unit *unit);

/* Fills `levels`, outermost first, with at least one. The first has a name only if `named` is set.
 * Returns the function's range that holds the address, or zeros. */
struct range unit_locate(struct unit *unit, uint64_t address, bool named, locations *levels);
/* See line_table_checksum(). */
const uint8_t *unit_checksum(const struct unit *unit, string_id path);

#endif
