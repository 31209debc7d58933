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
	uint64_t origin; /* where it starts in the file at `path`: 0, unless that is an archive */
	bool has_code; /* false for a separate debug file */
	bool has_symtab, has_dwarf, has_debug_frame;
	/* Private. */
	char *bytes;
	size_t mapped_size; /* 0 if the bytes are on the heap */
};

/* NULL with errno set as by open_regular_file(), or to ENOEXEC. A kernel module may be compressed.
 * No descriptor stays open, since a recording can have more modules than we may have of those. */
struct elf_file *elf_file_open(const char *path);
/* The same, but of any file that is compressed, whatever its name. */
struct elf_file *elf_file_open_compressed(const char *path);
/* As elf_file_open(), but if the file is something else, such as a zip, gives the ELF file in it
 * whose code was mapped up to the offset `mapped_end`. */
struct elf_file *elf_file_open_mapped(const char *path, uint64_t mapped_end);
/* Takes the buffer's bytes, even when it fails. */
struct elf_file *elf_file_from_memory(struct buffer *image, const char *name);
void elf_file_free(struct elf_file *file);
DEFINE_AUTO(elf_file)

/* All of the file at its path, in which the offsets of frames count. */
struct cursor elf_file_bytes(const struct elf_file *file);
/* Whether their sections of code lie alike, as those of a file and its debug file do. */
bool elf_code_is_laid_out_alike(Elf *a, Elf *b);

/* "" if the name cannot be read. */
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);
/* The first section of that name that has contents, or NULL. */
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);
/* Its bytes, or NULL. */
const Elf_Data *elf_section_bytes(Elf *elf, const char *name);
bool elf_is_big_endian(Elf *elf);
/* Bytes as the file has them. Empty if the range is not all in the file. */
struct cursor elf_raw_range(Elf *elf, uint64_t offset, uint64_t size);
/* The file's bytes from an ELF address to the end of its segment; none if it is in no segment. */
struct cursor elf_bytes_at(Elf *elf, uint64_t address);

/* .debug_sup, with which a file names the one that holds the rest of its DWARF. */
struct supplement_link {
	bool is_supplement; /* of this very file */
	const char *path;
	struct cursor checksum; /* which serves as the supplement's build-id */
};

bool elf_read_supplement_link(Elf *elf, struct supplement_link *link);

#endif
