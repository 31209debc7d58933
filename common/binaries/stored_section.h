/* A section of DWARF as a file stores it: plain, or compressed in any of the ways that tools use.
 */
#ifndef PD_STORED_SECTION_H
#define PD_STORED_SECTION_H
#include "common/binaries/elf_file.h"

#define NOT_COMPRESSED UINT32_MAX

struct stored_section {
	struct cursor
		stored; /* in the file's byte order, after the header that tells the next two */
	uint32_t method; /* as ELFCOMPRESS_ZLIB, or NOT_COMPRESSED */
	uint64_t size; /* once inflated; never 0 */
};

bool dwarf_is_compressed(Elf *elf);
/* `name` is as .debug_info. False if there is no such section, or its header is absurd. */
bool stored_section_find(Elf *elf, const char *name, struct stored_section *out);
/* False unless it gives exactly its size, and its checksum holds. Any thread may call this. */
bool stored_section_inflate(const struct stored_section *section, void *to);

#endif
