/* Names addresses in one binary, from its symbols, its PLT and its DWARF. Each is read when it is
 * first needed. */
#ifndef PD_IMAGE_H
#define PD_IMAGE_H
#include "cmd/pd-symbolize/dwarf/debug_info.h"
#include "cmd/pd-symbolize/symbols/symtab.h"

struct image;

/* Borrows both. */
struct image *image_new(struct binary *binary, const struct naming *naming, bool want_lines);
void image_free(struct image *image);

/* Takes an address as the ELF file has it. False if it has no name. */
bool image_resolve(struct image *image, uint64_t address, struct lookup_result *out);
/* Whether bit 0 of a return address marks Thumb code. */
bool image_has_thumb(const struct image *image);
bool image_has_dwarf(const struct image *image);
/* See debug_info_trouble(). */
const char *image_trouble(const struct image *image);

#endif
