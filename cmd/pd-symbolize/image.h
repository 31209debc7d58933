/* Names addresses in one binary, from its symbols, its PLT and its DWARF. Each is read when it is
 * first needed. */
#ifndef PD_IMAGE_H
#define PD_IMAGE_H
#include "cmd/pd-symbolize/dwarf/debug_info.h"
#include "cmd/pd-symbolize/symbols/symtab.h"

/* The answer about one address. Reuse one, and release its levels at the end. */
struct resolved {
	locations levels;
	struct symbol
		symbol; /* without levels; `start` is in the terms of the address asked about */
	bool has_lines;
};

/* The plain case: a name from a table, and no more. False if the table has none. */
bool resolve_in_table(struct symtab *table, const struct naming *naming, uint64_t address,
		      struct resolved *out);

struct image;

/* Borrows both. */
struct image *image_new(struct binary *binary, const struct naming *naming, bool want_lines);
void image_free(struct image *image);

/* Takes an address as the ELF file has it. False if it has no name. */
bool image_resolve(struct image *image, uint64_t address, struct resolved *out);
/* Whether bit 0 of a return address marks Thumb code. */
bool image_has_thumb(const struct image *image);
bool image_has_dwarf(const struct image *image);
/* See debug_info_trouble(). */
const char *image_trouble(const struct image *image);

#endif
