/* A large section in zlib's format, of which only the pages that are asked for take up memory.
 * Such data can only be read from its start, so a thread runs through it once, and keeps no more
 * than what is needed to begin again at each block. */
#ifndef PD_LAZY_SECTION_H
#define PD_LAZY_SECTION_H
#include "common/base/cursor.h"

#define LAZY_BLOCK_SIZE ((size_t)1 << 20)
#define LAZY_PAGE_SIZE ((size_t)16 << 10)
#define LAZY_UNIT_HEAD 2048

struct lazy_section;

/* `bytes` is `size` zeros, which turn into the contents. If `has_units`, the first LAZY_UNIT_HEAD
 * bytes of every DWARF unit before a loaded byte are there too, since libdw finds a unit by
 * stepping over all the earlier ones. Borrows both ranges; `stored` is under 4 GB. */
struct lazy_section *lazy_section_new(struct cursor stored, void *bytes, size_t size,
				      bool has_units);
void lazy_section_free(struct lazy_section *section);

/* Loads what the section has of that range. False if damage keeps some of it zeros. */
bool lazy_section_load(struct lazy_section *section, uint64_t offset, uint64_t size);
/* Unloads what was loaded first, until at most `most` bytes are left. The heads of units stay, and
 * so does a block that is needed again afterwards, which bounds the work. */
void lazy_section_trim(struct lazy_section *section, size_t most);
bool lazy_section_would_wait(struct lazy_section *section, uint64_t offset);
/* Waits for the end of the run. False if the section is damaged, which only this is sure to tell,
 * since the checksum is at the end. */
bool lazy_section_wait(struct lazy_section *section);

/* The size of the DWARF unit that starts `in`, with its length field. */
uint64_t dwarf_unit_size(struct cursor in);
#define DWARF_UNIT_LENGTH_MOST 12

#endif
