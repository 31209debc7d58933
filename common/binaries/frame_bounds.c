#include "common/binaries/frame_bounds.h"

/* libdw tells the extent of a row but not of a function. Compilers give that in two 32-bit words,
 * the first relative to itself. Read so, the rare wider form has a size of 0 or all ones. */
void frame_bounds_read(struct ranges *functions, Elf *elf)
{
	GElf_Shdr section;
	if (!elf_find_section(elf, ".eh_frame", &section))
		return;
	struct cursor in = elf_raw_range(elf, section.sh_offset, section.sh_size);
	for (uint32_t size; (size = cursor_u32(&in));) {
		const uint64_t start_field =
			section.sh_addr + section.sh_size - in.left + sizeof(uint32_t);
		struct cursor entry = cursor_part(&in, size);
		const bool is_function = cursor_u32(&entry);
		const uint64_t start = start_field + (int32_t)cursor_u32(&entry);
		const uint32_t length = cursor_u32(&entry);
		if (is_function && length <= INT32_MAX)
			ranges_add(functions, start, start + length, functions->all.count);
	}
	ranges_sort(functions);
}
