/* A whole ELF file: its notes, symbols, PLT, compressed sections, DWARF and code. */
#include "cmd/pd-symbolize/elf_code.h"
#include "cmd/pd-symbolize/symbols/elf_symbols.h"
#include "common/binaries/binary.h"

#define ADDRESSES_TRIED 0x1400
#define LISTING_STEP 0x61

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever is listed must read back. */
static void list_functions(struct binary *binary, struct elf_names *names,
			   const struct naming *naming)
{
	const source_maps maps = { 0 };
	AUTO(lister) *lister = lister_new(naming->dict, &maps);
	struct elf_code *code = elf_code_new(binary, names, naming);
	for (uint64_t offset = 0, address; offset < ADDRESSES_TRIED; offset += LISTING_STEP) {
		AUTO(listing) *listing = listing_new();
		AUTO(listing) *copy = listing_new();
		AUTO_BUFFER text = { 0 };
		struct function_source source;
		struct error err = { 0 };
		if (!binary_address(binary, offset, &address) ||
		    !elf_code_function(code, address, &source, &err))
			continue;
		if (!lister_list(lister, &source, listing, &err))
			continue;
		listing_encode(listing, naming->dict, &text);
		if (!listing_decode(copy, naming->dict, buffer_text(&text)))
			abort();
	}
	elf_code_free(code);
}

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
	elf_variables_read(&variables, file->elf, file->elf);
	const struct image_extent extent = binary_image_extent(binary);
	for (uint64_t back = 0; back < ADDRESSES_TRIED; back += 7)
		symtab_resolve(&variables, &naming, extent.start + extent.size - back, &resolved);
	symtab_release(&variables);
	list_functions(binary, image, &naming);
	vec_release(&resolved.levels);
	elf_names_free(image);
	binary_free(binary);
	places_release(&places);
	return 0;
}
