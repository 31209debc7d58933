/* A program, and after its last section header the .dwp file of its units. */
#include "cmd/pd-symbolize/dwarf/package.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct elf_file *file_of(const uint8_t *data, size_t size)
{
	struct buffer bytes = { 0 };
	buffer_add(&bytes, data, size);
	return elf_file_from_memory(&bytes, "input");
}

static void open_units(struct package *package, Dwarf *program)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die skeleton, contents, child;
	while (!dwarf_get_units(program, unit, &unit, NULL, NULL, &skeleton, NULL))
		if (skeleton.addr && package_open_unit(package, &skeleton, &contents))
			dwarf_child(&contents, &child);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(elf_file) *program = file_of(data, size);
	GElf_Ehdr header;
	if (!program || !gelf_getehdr(program->elf, &header))
		return 0;
	const uint64_t end = header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize;
	struct elf_file *file = end < size ? file_of(data + end, size - end) : NULL;
	struct package *package = file ? package_new(file, program->elf) : NULL;
	Dwarf *dwarf = package ? dwarf_begin_elf(program->elf, DWARF_C_READ, NULL) : NULL;
	if (dwarf)
		open_units(package, dwarf);
	package_free(package);
	dwarf_end(dwarf);
	return 0;
}
