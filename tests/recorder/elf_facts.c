#include "tests/recorder/elf_facts.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

static Elf *read_elf(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf)
		elf_cntl(elf, ELF_C_FDREAD);
	close(fd);
	return elf;
}

static void find_build_id(Elf_Data *notes, struct build_id *id)
{
	GElf_Nhdr note;
	size_t at = 0, name_at, value_at;
	while (notes && (at = gelf_getnote(notes, at, &note, &name_at, &value_at))) {
		const char *bytes = notes->d_buf;
		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof("GNU") ||
		    memcmp(bytes + name_at, "GNU", sizeof("GNU")))
			continue;
		id->size = note.n_descsz < sizeof(id->bytes) ? note.n_descsz : sizeof(id->bytes);
		memcpy(id->bytes, bytes + value_at, id->size);
	}
}

/* Ends `elf`, which may be NULL. */
static struct build_id take_build_id(Elf *elf)
{
	struct build_id id = { 0 };
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
			find_build_id(elf_getdata(section, NULL), &id);
	elf_end(elf);
	return id;
}

struct build_id build_id_of_file(const char *path)
{
	return take_build_id(read_elf(path));
}

struct build_id build_id_of_image(char *image, size_t size)
{
	elf_version(EV_CURRENT);
	return take_build_id(elf_memory(image, size));
}

static bool find_symbol(Elf *elf, Elf_Scn *section, const char *wanted, GElf_Sym *symbol)
{
	GElf_Shdr header;
	if (!gelf_getshdr(section, &header) ||
	    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
		return false;
	Elf_Data *table = elf_getdata(section, NULL);
	for (int i = 0; gelf_getsym(table, i, symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol->st_name);
		if (name && symbol->st_shndx != SHN_UNDEF && !strcmp(name, wanted))
			return true;
	}
	return false;
}

bool symbol_distance_from_entry(const char *path, const char *symbol, uint64_t *distance)
{
	Elf *elf = read_elf(path);
	GElf_Ehdr header;
	GElf_Sym entry;
	bool found = false;
	if (gelf_getehdr(elf, &header))
		for (Elf_Scn *section = NULL; !found && (section = elf_nextscn(elf, section));)
			found = find_symbol(elf, section, symbol, &entry);
	if (found)
		*distance = entry.st_value - header.e_entry;
	elf_end(elf);
	return found;
}
