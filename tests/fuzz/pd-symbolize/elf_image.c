/* A whole ELF file: its notes, symbols, PLT, compressed sections and DWARF. */
#include "cmd/pd-symbolize/elf_names.h"
#include "cmd/pd-symbolize/symbols/elf_symbols.h"
#include "common/binaries/binary.h"

#define ADDRESSES_TRIED 0x1400

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buffer bytes = { 0 };
	buffer_add(&bytes, data, size);
	struct elf_file *file = elf_file_from_memory(&bytes, "/nonexistent/input");
	if (!file)
		return 0;
	/* Nowhere to search, and no server to ask. */
	struct places places = { .catalog = catalog_new(NULL, 0), .debuginfod.tried = true };
	struct binary *binary = binary_new(&places, file, file->path, 0);
	AUTO(dictionary) *dict = dictionary_new();
	struct naming naming = { dict, NAMES_WHOLE };
	struct elf_names *image = elf_names_new(binary, &naming, true);

	struct lookup_result resolved = { 0 };
	for (uint64_t offset = 0, address; offset < ADDRESSES_TRIED; offset += 7) {
		if (binary_address(binary, offset, &address))
			elf_names_resolve(image, address, &resolved);
	}
	struct symtab variables = { 0 };
	elf_variables_add(&variables, file->elf, SHT_SYMTAB);
	elf_variables_add(&variables, file->elf, SHT_DYNSYM);
	symtab_finish(&variables);
	const struct image_extent extent = binary_image_extent(binary);
	for (uint64_t back = 0; back < ADDRESSES_TRIED; back += 7)
		symtab_resolve(&variables, &naming, extent.start + extent.size - back, &resolved);
	symtab_release(&variables);
	vec_release(&resolved.levels);
	elf_names_free(image);
	binary_free(binary);
	places_release(&places);
	return 0;
}
