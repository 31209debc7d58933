/* One open ELF file, and what decides whether it is the one that we are looking for. */
#ifndef PD_ELF_FILE_H
#define PD_ELF_FILE_H
#include <gelf.h>

#include "common/base/cursor.h"
#include "common/io/files.h"

struct elf_file {
	Elf *elf; /* a private mapping, so its headers may be edited */
	char *path;
	char *build_id; /* "" if it has none */
	struct file_stamp stamp; /* zeros for an image in memory */
	uint32_t inode_generation; /* 0 if the file system does not say */
	bool has_code; /* false for a separate debug file */
	bool has_symtab, has_dwarf, has_debug_frame;
	/* Private. */
	char *bytes;
	size_t mapped_size; /* 0 if the bytes are on the heap */
};

/* NULL with errno set as by open_regular_file(), or to ENOEXEC. A kernel module may be compressed.
 * No descriptor stays open, since a recording can have more modules than we may have of those. */
struct elf_file *elf_file_open(const char *path);
/* Takes the buffer's bytes, even when it fails. */
struct elf_file *elf_file_from_memory(struct buffer *image, const char *name);
void elf_file_free(struct elf_file *file);
DEFINE_AUTO(elf_file)

/* "" if the name cannot be read. */
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);
/* The first section of that name that has contents, or NULL. */
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);
/* Its bytes, or NULL. */
const Elf_Data *elf_section_bytes(Elf *elf, const char *name);
bool elf_is_big_endian(Elf *elf);
/* Bytes as the file has them. Empty if the range is not all in the file. */
struct cursor elf_raw_range(Elf *elf, uint64_t offset, uint64_t size);

#endif
