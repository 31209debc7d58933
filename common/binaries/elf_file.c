#include "common/binaries/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <zstd.h>

#include "common/base/cursor.h"
#include "common/binaries/build_id.h"
#include "common/binaries/files.h"
#include "common/binaries/unpack.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif
/* zlib cannot pass 1,032; zstd can, but not on real DWARF. */
#define MOST_COMPRESSION 4096

const char *elf_section_name(Elf *elf, const GElf_Shdr *header)
{
	size_t names;
	const char *name =
		elf_getshdrstrndx(elf, &names) ? NULL : elf_strptr(elf, names, header->sh_name);
	return name ? name : "";
}

Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    strcmp(elf_section_name(elf, header), name) == 0)
			return section;
	}
	return NULL;
}

const Elf_Data *elf_section_bytes(Elf *elf, const char *name)
{
	GElf_Shdr header;
	const Elf_Data *data = elf_getdata(elf_find_section(elf, name, &header), NULL);
	return data && data->d_buf ? data : NULL;
}

bool elf_is_big_endian(Elf *elf)
{
	const char *ident = elf_getident(elf, NULL);
	return ident && ident[EI_DATA] == ELFDATA2MSB;
}

/* Empty if the range is not all in the file. */
static struct cursor raw_range(Elf *elf, uint64_t offset, uint64_t size)
{
	size_t file_size = 0;
	const char *image = elf_rawfile(elf, &file_size);
	if (!image || offset > file_size || size > file_size - offset)
		return cursor_over(NULL, 0);
	struct cursor range = cursor_over(image + offset, size);
	range.big_endian = elf_is_big_endian(elf);
	return range;
}

static void read_notes(struct elf_file *file, uint64_t offset, uint64_t size, uint64_t alignment)
{
	if (*file->build_id)
		return;
	struct cursor notes = raw_range(file->elf, offset, size);
	free(file->build_id);
	file->build_id = build_id_from_notes(notes.at, notes.left, alignment, notes.big_endian);
}

static bool is_dwarf_section(const char *name, const char *suffix)
{
	if (strncmp(name, ".zdebug_", 8) == 0)
		return strcmp(name + 8, suffix) == 0;
	return strncmp(name, ".debug_", 7) == 0 && strcmp(name + 7, suffix) == 0;
}

static void survey(struct elf_file *file)
{
	file->build_id = xstrdup("");
	file->has_code = true;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		GElf_Shdr header;
		if (!gelf_getshdr(section, &header))
			continue;
		const char *name = elf_section_name(file->elf, &header);
		if (header.sh_type == SHT_NOBITS) {
			file->has_code &= strcmp(name, ".text") != 0;
			continue;
		}
		if (header.sh_type == SHT_NOTE)
			read_notes(file, header.sh_offset, header.sh_size, header.sh_addralign);
		file->has_symtab |= header.sh_type == SHT_SYMTAB;
		file->has_dwarf |= is_dwarf_section(name, "info");
		file->has_debug_frame |= is_dwarf_section(name, "frame");
	}
	GElf_Phdr segment;
	for (int i = 0; !*file->build_id && gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			read_notes(file, segment.p_offset, segment.p_filesz, segment.p_align);
	}
}

/* Takes `file`, whose `elf` may be anything that libelf returned. */
static struct elf_file *accept_if_elf(struct elf_file *file, const char *path)
{
	GElf_Ehdr header;
	if (elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &header)) {
		elf_file_free(file);
		errno = ENOEXEC;
		return NULL;
	}
	file->path = xstrdup(path);
	survey(file);
	return file;
}

struct elf_file *elf_file_from_memory(struct buffer *image, const char *name)
{
	elf_version(EV_CURRENT);
	struct elf_file *file = xcalloc(1, sizeof(*file));
	file->fd = -1;
	file->elf = elf_memory(image->bytes, image->size);
	vec_push(&file->owned, image->bytes);
	*image = (struct buffer){ 0 };
	return accept_if_elf(file, name);
}

static bool is_packed_kernel_module(const char *path)
{
	const char *suffix = strstr(path_base_name(path), ".ko.");
	return suffix && (strcmp(suffix, ".ko.xz") == 0 || strcmp(suffix, ".ko.gz") == 0 ||
			  strcmp(suffix, ".ko.zst") == 0);
}

static struct elf_file *open_packed(const char *path)
{
	AUTO_BUFFER packed = { 0 };
	AUTO_BUFFER image = { 0 };
	if (!read_regular_file(path, &packed))
		return NULL;
	if (unpack(packed.bytes, packed.size, &image))
		return elf_file_from_memory(&image, path);
	errno = ENOEXEC;
	return NULL;
}

/* A recording can have more modules than we may have descriptors. libdw needs one only to find
 * .dwo files beside this file, and those need .debug_addr. */
static void close_unless_needed(struct elf_file *file)
{
	GElf_Shdr header;
	if (elf_find_section(file->elf, ".debug_addr", &header) ||
	    elf_cntl(file->elf, ELF_C_FDREAD) != 0)
		return;
	close(file->fd);
	file->fd = -1;
}

struct elf_file *elf_file_open(const char *path)
{
	if (is_packed_kernel_module(path))
		return open_packed(path);
	struct stat status;
	int fd = open_regular_file(path, &status);
	if (fd < 0)
		return NULL;

	elf_version(EV_CURRENT);
	struct elf_file *file = xcalloc(1, sizeof(*file));
	file->fd = fd;
	file->device = status.st_dev;
	file->inode = status.st_ino;
	char magic[SELFMAG];
	if (pread(fd, magic, SELFMAG, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0)
		file->elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (!accept_if_elf(file, path))
		return NULL;
	/* The request is declared to take a long, but file systems store an int. */
	uint32_t generation[2] = { 0 };
	if (ioctl(fd, FS_IOC_GETVERSION, generation) == 0)
		file->inode_generation = generation[0];
	close_unless_needed(file);
	return file;
}

void elf_file_free(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	if (file->fd >= 0)
		close(file->fd);
	vec_each(&file->owned, bytes)
		free(*bytes);
	vec_release(&file->owned);
	free(file->path);
	free(file->build_id);
	free(file);
}

bool elf_file_pose_as(struct elf_file *file, const char *path)
{
	int fd = file->fd < 0 ? -1 : open(path, O_PATH | O_CLOEXEC);
	if (fd < 0)
		return false;
	bool done = dup3(fd, file->fd, O_CLOEXEC) >= 0;
	close(fd);
	return done;
}

static bool inflate_exactly(uint32_t method, const struct cursor *from, void *to, size_t size)
{
	if (method == ELFCOMPRESS_ZSTD)
		return ZSTD_decompress(to, size, from->at, from->left) == size;
	if (method != ELFCOMPRESS_ZLIB)
		return false;
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool whole = inflater && libdeflate_zlib_decompress(inflater, from->at, from->left, to,
							    size, NULL) == LIBDEFLATE_SUCCESS;
	libdeflate_free_decompressor(inflater);
	return whole;
}

static bool inflate_section(struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
	struct cursor in = raw_range(file->elf, header->sh_offset, header->sh_size);
	bool wide = gelf_getclass(file->elf) == ELFCLASS64;
	uint32_t method = cursor_u32(&in);
	cursor_take(&in, wide ? 4 : 0);
	uint64_t size = cursor_word(&in, wide);
	cursor_take(&in, wide ? 8 : 4);
	Elf_Data *data = elf_getdata(section, NULL);
	if (in.overran || !data || size / MOST_COMPRESSION > in.left)
		return false;

	/* The size is untrusted, so failing to get it is not fatal. The extra zero ends a string
	 * section whose last string does not end. */
	char *bytes = size < SIZE_MAX ? malloc(size + 1) : NULL;
	if (!bytes || !inflate_exactly(method, &in, bytes, size)) {
		free(bytes);
		return false;
	}
	bytes[size] = '\0';
	vec_push(&file->owned, bytes);
	data->d_buf = bytes;
	data->d_size = size;
	data->d_type = ELF_T_BYTE;
	header->sh_size = size;
	header->sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	return true;
}

static void inflate_only(struct elf_file *file, const char *const *suffixes, size_t count)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		GElf_Shdr header;
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
			continue;
		const char *name = elf_section_name(file->elf, &header);
		if (strncmp(name, ".debug_", 7) != 0)
			continue;
		bool wanted = false;
		for (size_t i = 0; i < count; i++)
			wanted |= is_dwarf_section(name, suffixes[i]);
		/* A hidden section keeps its place and its flag, so a later call can inflate it. */
		bool ready = wanted && inflate_section(file, section, &header);
		header.sh_type = ready ? SHT_PROGBITS : SHT_NOBITS;
		gelf_update_shdr(section, &header);
	}
}

void elf_file_inflate_dwarf(struct elf_file *file)
{
	static const char *const needed[] = { "info",	  "abbrev",  "line",	   "str",
					      "line_str", "addr",    "ranges",	   "rnglists",
					      "frame",	  "aranges", "str_offsets" };
	inflate_only(file, needed, ARRAY_SIZE(needed));
}

void elf_file_inflate_debug_frame(struct elf_file *file)
{
	static const char *const needed[] = { "frame" };
	inflate_only(file, needed, ARRAY_SIZE(needed));
}
