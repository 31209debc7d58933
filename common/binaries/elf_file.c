#include "common/binaries/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/binaries/build_id.h"
#include "common/io/decompress.h"

/* FS_IOC_GETVERSION. It is declared to take a long, but file systems store an int. */
#define GET_INODE_GENERATION _IOR('v', 1, long)
#define SMALLEST_PAGE 4096
#define LARGEST_PAGE 65536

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

struct cursor elf_raw_range(Elf *elf, uint64_t offset, uint64_t size)
{
	size_t file_size = 0;
	const char *image = elf_rawfile(elf, &file_size);
	if (!image || offset > file_size || size > file_size - offset)
		return cursor_over(NULL, 0);
	struct cursor range = cursor_over(image + offset, size);
	range.big_endian = elf_is_big_endian(elf);
	return range;
}

struct cursor elf_bytes_at(Elf *elf, uint64_t address)
{
	GElf_Phdr segment;
	size_t file_size = 0;
	elf_rawfile(elf, &file_size);
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		const uint64_t skipped = address - segment.p_vaddr, at = segment.p_offset + skipped;
		if (segment.p_type == PT_LOAD && skipped < segment.p_filesz && at < file_size)
			return elf_raw_range(elf, at,
					     MIN(segment.p_filesz - skipped, file_size - at));
	}
	return cursor_over(NULL, 0);
}

bool elf_read_supplement_link(Elf *elf, struct supplement_link *link)
{
	const Elf_Data *data = elf_section_bytes(elf, ".debug_sup");
	struct cursor in = data ? cursor_over(data->d_buf, data->d_size) : cursor_over(NULL, 0);
	cursor_u16(&in); /* the version */
	link->is_supplement = cursor_u8(&in);
	link->path = cursor_text(&in);
	link->checksum = cursor_part(&in, cursor_uleb(&in));
	return !in.overran;
}

static bool next_code_section(Elf *elf, Elf_Scn **section, GElf_Shdr *header)
{
	while ((*section = elf_nextscn(elf, *section)))
		if (gelf_getshdr(*section, header) && header->sh_flags & SHF_EXECINSTR)
			return true;
	return false;
}

bool elf_code_is_laid_out_alike(Elf *a, Elf *b)
{
	Elf_Scn *in_a = NULL, *in_b = NULL;
	GElf_Shdr of_a, of_b;
	while (next_code_section(a, &in_a, &of_a) && next_code_section(b, &in_b, &of_b))
		if (!strcmp(elf_section_name(a, &of_a), elf_section_name(b, &of_b)) &&
		    (of_a.sh_addr != of_b.sh_addr || of_a.sh_size != of_b.sh_size))
			return false;
	return true;
}

static void read_notes(struct elf_file *file, uint64_t offset, uint64_t size, uint64_t alignment)
{
	if (*file->build_id)
		return;
	struct cursor notes = elf_raw_range(file->elf, offset, size);
	free(file->build_id);
	file->build_id = build_id_from_notes(notes.at, notes.left, alignment, notes.big_endian);
}

static const char *dwarf_section_suffix(const char *name)
{
	if (strncmp(name, ".zdebug_", 8) == 0)
		return name + 8;
	return strncmp(name, ".debug_", 7) == 0 ? name + 7 : NULL;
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
		const char *suffix = dwarf_section_suffix(name);
		file->has_dwarf |= suffix && strcmp(suffix, "info") == 0;
		file->has_debug_frame |= suffix && strcmp(suffix, "frame") == 0;
	}
	GElf_Phdr segment;
	for (int i = 0; !*file->build_id && gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			read_notes(file, segment.p_offset, segment.p_filesz, segment.p_align);
	}
	struct supplement_link link;
	if (!*file->build_id && elf_read_supplement_link(file->elf, &link) && link.is_supplement) {
		free(file->build_id);
		file->build_id = build_id_from_bytes(link.checksum.at, link.checksum.left);
	}
}

static Elf *elf_at(char *bytes, size_t size, uint64_t origin)
{
	elf_version(EV_CURRENT);
	return size - origin >= SELFMAG && !memcmp(bytes + origin, ELFMAG, SELFMAG)
		       ? elf_memory(bytes + origin, size - origin)
		       : NULL;
}

static bool has_code_near(Elf *elf, uint64_t end)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && segment.p_offset < end &&
		    end - segment.p_offset < segment.p_filesz + LARGEST_PAGE)
			return true;
	return false;
}

/* What is mapped from an archive lies in it whole and on a page of its own, so the kind of archive
 * does not matter. Gives 0 if there is nothing. */
static uint64_t find_origin(char *bytes, size_t size, uint64_t mapped_end)
{
	for (uint64_t page = howmany(MIN(mapped_end, size), SMALLEST_PAGE); page--;) {
		const uint64_t origin = page * SMALLEST_PAGE;
		Elf *elf = elf_at(bytes, size, origin);
		const bool fits = elf && has_code_near(elf, mapped_end - origin);
		elf_end(elf);
		if (fits)
			return origin;
	}
	return 0;
}

/* Takes `file`, whose bytes may be anything. */
static struct elf_file *accept_if_elf(struct elf_file *file, size_t size, const char *path)
{
	errno = 0;
	file->elf = elf_at(file->bytes, size, file->origin);
	GElf_Ehdr header;
	if (elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &header)) {
		const int cause = errno == ENOMEM ? ENOMEM : ENOEXEC;
		elf_file_free(file);
		errno = cause;
		return NULL;
	}
	file->path = xstrdup(path);
	survey(file);
	return file;
}

struct elf_file *elf_file_from_memory(struct buffer *image, const char *name)
{
	struct elf_file *file = xcalloc(1, sizeof(*file));
	const size_t size = image->size;
	file->bytes = image->bytes;
	*image = (struct buffer){ 0 };
	return accept_if_elf(file, size, name);
}

static bool is_compressed_kernel_module(const char *path)
{
	const char *suffix = strstr(path_base_name(path), ".ko.");
	return suffix && (strcmp(suffix, ".ko.xz") == 0 || strcmp(suffix, ".ko.gz") == 0 ||
			  strcmp(suffix, ".ko.zst") == 0);
}

struct elf_file *elf_file_open_compressed(const char *path)
{
	AUTO_BUFFER compressed = { 0 };
	AUTO_BUFFER image = { 0 };
	if (!read_regular_file(path, &compressed))
		return NULL;
	if (decompress_all(compressed.bytes, compressed.size, &image))
		return elf_file_from_memory(&image, path);
	errno = ENOEXEC;
	return NULL;
}

struct elf_file *elf_file_open(const char *path)
{
	return elf_file_open_mapped(path, 0);
}

struct elf_file *elf_file_open_mapped(const char *path, uint64_t mapped_end)
{
	if (is_compressed_kernel_module(path))
		return elf_file_open_compressed(path);
	struct stat status;
	int fd = open_regular_file(path, &status);
	if (fd < 0)
		return NULL;
	uint32_t generation[2] = { 0 };
	ioctl(fd, GET_INODE_GENERATION, generation);
	const size_t size = status.st_size;
	char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
	const int cause = size ? errno : ENOEXEC;
	close(fd);
	if (bytes == MAP_FAILED) {
		errno = cause;
		return NULL;
	}

	struct elf_file *file = xmalloc(sizeof(*file));
	*file = (struct elf_file){ .stamp = file_stamp_of(&status),
				   .inode_generation = generation[0],
				   .bytes = bytes,
				   .mapped_size = size };
	if (size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG))
		file->origin = find_origin(bytes, size, mapped_end);
	return accept_if_elf(file, size, path);
}

struct cursor elf_file_bytes(const struct elf_file *file)
{
	size_t size = 0;
	elf_rawfile(file->elf, &size);
	return cursor_over(file->bytes, file->origin + size);
}

void elf_file_free(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	if (file->mapped_size)
		munmap(file->bytes, file->mapped_size);
	else
		free(file->bytes);
	free(file->path);
	free(file->build_id);
	free(file);
}
