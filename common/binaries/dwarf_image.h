/* Gives libdw a file's DWARF uncompressed. Left to itself it would inflate every section, slowly,
 * and older versions know no zstd. So the sections that are needed go into a new ELF file in
 * memory, which any version reads as it would one from disk. */
#ifndef PD_DWARF_IMAGE_H
#define PD_DWARF_IMAGE_H
#include <elfutils/libdw.h>

#include "common/binaries/cache.h"
#include "common/binaries/elf_file.h"

enum dwarf_need {
	DWARF_FOR_FRAMES = 1 << 0,
	DWARF_FOR_UNITS = 1 << 1,
	DWARF_FOR_LINES = 1 << 2,
	/* The caller will load each piece of the parts below before it, or libdw, reads it. */
	DWARF_LAZILY = 1 << 3,
};

/* The sections that are most of a large file. If lazy, one is zeros until it is loaded. */
enum dwarf_part {
	DWARF_UNITS, /* but see lazy_section_new() on the heads of these */
	DWARF_STRINGS,
	DWARF_LINES,
	DWARF_PART_COUNT,
};

struct dwarf_image;

/* `needs` is a set of enum dwarf_need. A section that is damaged is left out, unless it is lazy.
 * Borrows `file`. `cache` may be NULL. NULL if there is not enough memory. */
struct dwarf_image *dwarf_image_new(const struct elf_file *file, unsigned needs,
				    const struct cache *cache);
void dwarf_image_free(struct dwarf_image *image);
DEFINE_AUTO(dwarf_image)
Elf *dwarf_image_elf(const struct dwarf_image *image);

/* The rest take NULL for DWARF that needed no image, and fail if the piece is damaged. */

/* Whether the byte is in that part, and the part is lazy. */
bool dwarf_image_is_lazy(const struct dwarf_image *image, enum dwarf_part part, const void *byte);
/* Whether loading the units at `offset` would mean waiting for a thread to get there. */
bool dwarf_image_would_wait(struct dwarf_image *image, uint64_t offset);
bool dwarf_image_load(struct dwarf_image *image, enum dwarf_part part, uint64_t offset,
		      uint64_t size);
/* Makes sure of the heads of all units. */
bool dwarf_image_load_heads(struct dwarf_image *image);
/* The compilation unit or line table whose header is at `offset`. */
bool dwarf_image_load_unit(struct dwarf_image *image, enum dwarf_part part, uint64_t offset);
/* Unloads older units, if many are loaded. Whoever reads one after this must load it again. */
void dwarf_image_trim_units(struct dwarf_image *image);
/* Returns `text`, which may be anywhere, or NULL. */
const char *dwarf_image_load_string(struct dwarf_image *image, const char *text);

/* dwarf_begin_elf(), but running out of memory is told as ours is. */
Dwarf *dwarf_open(Elf *elf);

#endif
