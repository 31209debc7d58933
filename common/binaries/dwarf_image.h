/* Gives libdw a file's DWARF uncompressed. Left to itself it would inflate every section, slowly,
 * and older versions know no zstd. So the sections that are needed go into a new ELF file in
 * memory, which any version reads as it would one from disk. */
#ifndef PD_DWARF_IMAGE_H
#define PD_DWARF_IMAGE_H
#include <elfutils/libdw.h>

#include "common/binaries/elf_file.h"

enum dwarf_need {
	DWARF_FOR_FRAMES = 1 << 0,
	DWARF_FOR_UNITS = 1 << 1,
	DWARF_FOR_LINES = 1 << 2,
};

bool dwarf_is_compressed(Elf *elf);
/* `needs` is a set of enum dwarf_need. A section that is damaged is left out.
 * NULL, with errno set, if there is not enough memory. */
struct elf_file *dwarf_image_new(const struct elf_file *file, unsigned needs);

/* dwarf_begin_elf(), but running out of memory is told as ours is. */
Dwarf *dwarf_open(Elf *elf);

#endif
