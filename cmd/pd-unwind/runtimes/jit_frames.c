#include "cmd/pd-unwind/runtimes/jit_frames.h"

#include <sys/param.h>

#include "cmd/pd-unwind/machines/cfi.h"
#include "common/binaries/elf_headers.h"
#include "common/binaries/frame_bounds.h"

/* Anywhere will do, that leaves room below for the code. */
#define TABLE_ADDRESS ((uint64_t)1 << 31)

struct code jit_frame_code(const struct machine *machine, struct jit_function function)
{
	const struct jit_file *file = function.file;
	const uint64_t size = function.code->end - function.code->start;
	if (function.code->bytes_at && file->bytes.size)
		return (struct code){ (const uint8_t *)file->bytes.bytes + function.code->bytes_at,
				      size };
	const struct cursor known =
		runtime_known_code(jit_function_name(function), size, machine->elf_machine);
	return (struct code){ known.at, known.left };
}

/* libdw reads tables only from ELF files. */
static struct elf_file *wrap_in_elf(const struct machine *machine, const void *table, size_t size)
{
	const bool wide = machine->word_size == 8;
	const GElf_Ehdr like = { .e_ident = { ELFMAG0, 'E', 'L', 'F',
					      wide ? ELFCLASS64 : ELFCLASS32, ELFDATA2LSB,
					      EV_CURRENT },
				 .e_type = ET_DYN,
				 .e_machine = machine->elf_machine };
	const struct placed_section section = { ".eh_frame", sizeof(Elf64_Ehdr) + ELF_TABLES_ROOM,
						size, TABLE_ADDRESS };
	uint8_t start[sizeof(Elf64_Ehdr) + ELF_TABLES_ROOM] = { 0 };
	elf_headers_write(start, start + sizeof(Elf64_Ehdr), sizeof(Elf64_Ehdr), &like, &section,
			  1);
	struct buffer image = { 0 };
	buffer_add(&image, start, sizeof(start));
	buffer_add(&image, table, size);
	return elf_file_from_memory(&image, ".eh_frame");
}

/* The table is meant to lie just after the code, but writers differ over where that is. One that
 * describes a single function can only mean this one. */
static uint64_t start_in_table(Elf *elf, const struct jit_code *code)
{
	struct ranges functions = { 0 };
	frame_bounds_read(&functions, elf);
	const uint64_t start = functions.all.count == 1
				       ? functions.all.items->start
				       : TABLE_ADDRESS - roundup(code->end - code->start, 8);
	ranges_release(&functions);
	return start;
}

/* Those would point into the table. */
static bool has_expression(const struct rule *rule)
{
	bool any = rule->cfa.ops;
	for (size_t i = 0; i < rule->count; i++)
		any |= rule->recipes[i].ops != NULL;
	return any;
}

bool jit_frame_rule(const struct machine *machine, struct jit_function function, uint64_t offset,
		    struct rule *rule)
{
	const struct jit_code *code = function.code;
	if (!code->frames_size || !function.file->bytes.size)
		return false;
	AUTO(elf_file) *file = wrap_in_elf(machine, function.file->bytes.bytes + code->frames_at,
					   code->frames_size);
	Dwarf_CFI *table = file ? dwarf_getcfi_elf(file->elf) : NULL;
	if (!table)
		return false;
	const bool found = cfi_rule(table, machine, start_in_table(file->elf, code) + offset,
				    rule) == ROW_FOUND &&
			   !has_expression(rule) && !rule->outermost && !rule->signal;
	dwarf_cfi_end(table);
	return found;
}
