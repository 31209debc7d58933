#include "cmd/pd-symbolize/symbols/slots.h"

#include "common/binaries/elf_file.h"

/* Relocations that musl's elf.h lacks. */
#define AARCH64_IRELATIVE 1032
#define S390_IRELATIVE 61

static const char *const GOT_SECTIONS[] = { ".got.plt", ".got" };

struct slot_reader {
	struct slots *slots;
	Elf *elf;
	uint16_t machine;
	const struct symtab *functions;
	const struct ranges *only; /* if set, the slots that are wanted */
};

static bool is_ifunc_relocation(uint16_t machine, uint32_t type)
{
	return (machine == EM_X86_64 && type == R_X86_64_IRELATIVE) ||
	       (machine == EM_386 && type == R_386_IRELATIVE) ||
	       (machine == EM_AARCH64 && type == AARCH64_IRELATIVE) ||
	       (machine == EM_ARM && type == R_ARM_IRELATIVE) ||
	       (machine == EM_S390 && type == S390_IRELATIVE);
}

/* Relocations without an addend keep it in the slot. They belong to 32-bit machines. */
static uint32_t word_at(Elf *elf, uint64_t address)
{
	for (size_t i = 0; i < ARRAY_SIZE(GOT_SECTIONS); i++) {
		GElf_Shdr header;
		const Elf_Data *data =
			elf_getdata(elf_find_section(elf, GOT_SECTIONS[i], &header), NULL);
		if (!data || !data->d_buf || address - header.sh_addr >= data->d_size)
			continue;
		struct cursor in = cursor_over(data->d_buf, data->d_size);
		in.big_endian = elf_is_big_endian(elf);
		cursor_take(&in, address - header.sh_addr);
		return cursor_u32(&in);
	}
	return 0;
}

static const char *target_of(const struct slot_reader *reader, const GElf_Shdr *table,
			     const GElf_Rela *rela)
{
	if (is_ifunc_relocation(reader->machine, GELF_R_TYPE(rela->r_info))) {
		uint64_t resolver = table->sh_type == SHT_RELA
					    ? (uint64_t)rela->r_addend
					    : word_at(reader->elf, rela->r_offset);
		if (reader->machine == EM_ARM)
			resolver &= ~(uint64_t)1;
		return symtab_ifunc_name(reader->functions, resolver);
	}
	if (reader->only && reader->machine == EM_X86_64 &&
	    GELF_R_TYPE(rela->r_info) == R_X86_64_RELATIVE)
		return symtab_name_starting_at(reader->functions, rela->r_addend);
	if (!GELF_R_SYM(rela->r_info))
		return NULL;
	Elf_Scn *symbols = elf_getscn(reader->elf, table->sh_link);
	GElf_Shdr header;
	GElf_Sym symbol;
	if (!gelf_getshdr(symbols, &header) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(rela->r_info), &symbol))
		return NULL;
	return elf_strptr(reader->elf, header.sh_link, symbol.st_name);
}

static bool read_relocation(Elf_Data *data, uint32_t type, int index, GElf_Rela *out)
{
	if (type == SHT_RELA)
		return gelf_getrela(data, index, out);
	GElf_Rel plain;
	if (!gelf_getrel(data, index, &plain))
		return false;
	*out = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

static void read_relocations(struct slot_reader *reader, Elf_Scn *section, const GElf_Shdr *header)
{
	const char *section_name = elf_section_name(reader->elf, header);
	bool lazy = strcmp(section_name, ".rela.plt") == 0 || strcmp(section_name, ".rel.plt") == 0;
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Rela rela;
	for (int i = 0; read_relocation(data, header->sh_type, i, &rela); i++) {
		if (lazy)
			vec_push(&reader->slots->lazy, rela.r_offset);
		if (reader->only && !ranges_covering(reader->only, rela.r_offset, NULL))
			continue;
		const char *name = target_of(reader, header, &rela);
		if (!name || !*name)
			continue;
		vec_push(&reader->slots->names, name);
		pairmap_put(&reader->slots->index, rela.r_offset, 0, reader->slots->names.count);
	}
}

static void read_slots(struct slot_reader reader)
{
	GElf_Ehdr file;
	if (!gelf_getehdr(reader.elf, &file))
		return;
	reader.machine = file.e_machine;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(reader.elf, section));) {
		GElf_Shdr header;
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
		    (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
			read_relocations(&reader, section, &header);
	}
}

void slots_read(struct slots *slots, Elf *elf, const struct symtab *functions)
{
	read_slots((struct slot_reader){ .slots = slots, .elf = elf, .functions = functions });
}

void slots_release(struct slots *slots)
{
	pairmap_release(&slots->index);
	vec_release(&slots->names);
	vec_release(&slots->lazy);
}

void slots_add_names(struct symtab *table, Elf *elf, const struct symtab *functions)
{
	struct ranges got = { 0 };
	GElf_Shdr header;
	for (size_t i = 0; i < ARRAY_SIZE(GOT_SECTIONS); i++)
		if (elf_find_section(elf, GOT_SECTIONS[i], &header))
			ranges_add(&got, header.sh_addr, range_end(header.sh_addr, header.sh_size),
				   0);
	ranges_sort(&got);
	struct slots slots = { 0 };
	read_slots((struct slot_reader){
		.slots = &slots, .elf = elf, .functions = functions, .only = &got });
	for (size_t i = 0; i < slots.index.capacity; i++) {
		const uint64_t address = slots.index.slots[i].a;
		if (slots.index.slots[i].value)
			symtab_add(table, address, range_end(address, 1),
				   (struct symtab_entry){ .name = slots_name(&slots, address),
							  .binding = BINDING_GLOBAL,
							  .sized = true });
	}
	slots_release(&slots);
	ranges_release(&got);
}
