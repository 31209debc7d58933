/* An ELF file with Go's table of functions. */
#include "common/runtimes/go_table.h"

#define ADDRESSES_TRIED 0x800
#define DEEPEST_INLINING 8

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void look_up(const struct go_table *table, uint64_t address)
{
	struct go_function function;
	if (!go_table_find(table, address, &function))
		return;
	if (address < function.start || address >= function.end)
		abort();
	go_code_end(table, &function);
	go_frame_size(table, &function, address);
	struct go_place place = { .is_inlined = true, .call = address };
	for (int depth = 0; place.is_inlined && depth < DEEPEST_INLINING; depth++) {
		place = go_place_at(table, &function, place.call);
		free(xasprintf("%s %s %s", function.name, place.function ?: "", place.file ?: ""));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buffer bytes = { 0 };
	buffer_add(&bytes, data, size);
	AUTO(elf_file) *file = elf_file_from_memory(&bytes, "input");
	struct go_table *table = file ? go_table_open(file->elf) : NULL;
	GElf_Ehdr header;
	if (table && gelf_getehdr(file->elf, &header))
		for (uint64_t distance = 0; distance < ADDRESSES_TRIED; distance += 13)
			look_up(table, header.e_entry - distance);
	go_table_free(table);
	return 0;
}
