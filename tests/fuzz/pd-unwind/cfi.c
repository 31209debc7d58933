/* The input is an address and an x86-64 .eh_frame. Its row is found by libdw, reduced to a rule and
 * applied, and its functions are examined. */
#include "cmd/pd-unwind/machines/cfi.h"

#include "cmd/pd-unwind/chain/functions.h"
#include "cmd/pd-unwind/fast/apply.h"
#include "common/base/buffer.h"
#include "tests/support/fuzz_frames.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void wrap_in_elf(struct buffer *file, const uint8_t *table, size_t size)
{
	const struct {
		Elf64_Ehdr header;
		Elf64_Shdr sections[3];
		char names[16];
	} start = {
		.header = { .e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB,
					 EV_CURRENT },
			    .e_type = ET_DYN,
			    .e_machine = EM_X86_64,
			    .e_shoff = sizeof(Elf64_Ehdr),
			    .e_shentsize = sizeof(Elf64_Shdr),
			    .e_shnum = 3,
			    .e_shstrndx = 1 },
		.sections[1] = { .sh_type = SHT_STRTAB,
				 .sh_offset = sizeof(start) - sizeof(start.names),
				 .sh_size = sizeof(start.names) },
		.sections[2] = { .sh_name = 1,
				 .sh_type = SHT_PROGBITS,
				 .sh_offset = sizeof(start),
				 .sh_size = size },
		.names = "\0.eh_frame",
	};
	buffer_add(file, &start, sizeof(start));
	buffer_add(file, table, size);
}

static void apply_to_stack(const struct rule *rule)
{
	const uint8_t stack[128] = { 8, [8] = 64 };
	const struct snapshot snapshot = { .machine = &machine_x86_64,
					   .stack = stack,
					   .stack_size = sizeof(stack) };
	struct frame_state callee = { .interrupted = true }, caller;
	for (unsigned reg = 0; reg < machine_x86_64.register_count; reg++)
		registers_set(&callee.registers, reg, 8);
	apply_rule(&snapshot, rule, &callee, &caller);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (may_hold_long_number(data, size))
		return 0;
	struct cursor in = cursor_over(data, size);
	const uint64_t address = cursor_u8(&in);
	AUTO_BUFFER file = { 0 };
	wrap_in_elf(&file, in.at, in.left);

	elf_version(EV_CURRENT);
	Elf *elf = elf_memory(file.bytes, file.size);
	Dwarf_CFI *table = dwarf_getcfi_elf(elf);
	struct rule rule;
	if (cfi_rule(table, &machine_x86_64, address, &rule) == ROW_FOUND)
		apply_to_stack(&rule);
	struct image image = { .elf = elf, .eh_frame = table, .opened_eh_frame = true };
	struct functions *functions = functions_new(&image, &machine_x86_64);
	functions_traits(functions, address);
	functions_mostly_omit_frame_pointers(functions);
	functions_free(functions);
	if (table)
		dwarf_cfi_end(table);
	elf_end(elf);
	return 0;
}
