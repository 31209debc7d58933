/* Makes an ELF file of sections that lie in memory. */
#ifndef PD_ELF_HEADERS_H
#define PD_ELF_HEADERS_H
#include "common/binaries/elf_file.h"

/* Enough for the headers and names of 30 sections. */
#define ELF_TABLES_ROOM 4096

struct placed_section {
	const char *name;
	uint64_t offset, size;
};

/* Writes the file's header, of the same kind as `original`'s, at the start of `image`, and the
 * sections' headers and names at `tables_at`, which is a multiple of 8. */
void elf_headers_write(uint8_t *image, uint64_t tables_at, Elf *original,
		       const struct placed_section *sections, size_t section_count);

#endif
