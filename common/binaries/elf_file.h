/* One open ELF file, and what decides whether it is the one that we are looking for. */
#ifndef PD_ELF_FILE_H
#define PD_ELF_FILE_H
#include <gelf.h>

#include "common/base/buffer.h"

struct elf_file {
	Elf *elf; /* a private mapping, so its headers may be edited */
	char *path;
	char *build_id; /* "" if it has none */
	uint64_t device, inode;
	uint32_t inode_generation; /* 0 if the file system does not say */
	bool has_code; /* false for a separate debug file */
	bool has_symtab, has_dwarf, has_debug_frame;
	/* Private. */
	int fd;
	VEC(void *) owned;
};

/* NULL with errno set as by open_regular_file(), or to ENOEXEC. A kernel module may be packed. */
struct elf_file *elf_file_open(const char *path);
/* Takes the buffer's bytes, even when it fails. */
struct elf_file *elf_file_from_memory(struct buffer *image, const char *name);
void elf_file_free(struct elf_file *file);
DEFINE_AUTO(elf_file)

/* Makes compressed DWARF readable by libdw, which would inflate every section, slowly, and knows no
 * zstd. Sections that are not needed, or are damaged, are hidden from it. */
void elf_file_inflate_dwarf(struct elf_file *file);
void elf_file_inflate_debug_frame(struct elf_file *file);

/* libdw learns where a file is from its descriptor, which is not read once the file is mapped. This
 * makes the descriptor name `path` instead. */
bool elf_file_pose_as(struct elf_file *file, const char *path);

/* "" if the name cannot be read. */
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);
/* The first section of that name that has contents, or NULL. */
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);
/* Its bytes, or NULL. */
const Elf_Data *elf_section_bytes(Elf *elf, const char *name);
bool elf_is_big_endian(Elf *elf);

#endif
