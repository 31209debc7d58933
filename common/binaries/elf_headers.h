/* Makes an ELF file of sections that lie in memory. */
#ifndef PD_ELF_HEADERS_H
#define PD_ELF_HEADERS_H
#include "common/binaries/elf_file.h"

/* Enough for the headers and names of 30 sections. */
#define ELF_TABLES_ROOM 4096

struct placed_section {
	const char *name;
	uint64_t offset, size, address;
};

/* Writes the file's header, for the same machine as `like`, to `header`. Writes the sections'
 * headers and names to `tables`, which is to lie at the offset `tables_at`, a multiple of 8. */
void elf_headers_write(uint8_t *header, uint8_t *tables, uint64_t tables_at, const GElf_Ehdr *like,
		       const struct placed_section *sections, size_t section_count);

#endif
