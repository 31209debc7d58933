#include "common/runtimes/go_module.h"

/* A program may carry others inside it, but not many. */
#define MOST_TRIES 64

enum go_layout go_layout_of(struct cursor table)
{
	const uint32_t magic = cursor_u32(&table);
	const uint16_t padding = cursor_u16(&table);
	const uint8_t quantum = cursor_u8(&table), word_size = cursor_u8(&table);
	if (padding || !quantum || quantum > 4 || (word_size != 4 && word_size != 8))
		return GO_UNKNOWN;
	switch (magic) {
	case 0xfffffffb:
		return GO_1_2;
	case 0xfffffffa:
		return GO_1_16;
	case 0xfffffff0:
		return GO_1_18;
	case 0xfffffff1:
		return GO_1_20;
	default:
		return GO_UNKNOWN;
	}
}

static bool find_table_section(Elf *elf, GElf_Shdr *header)
{
	return elf_find_section(elf, ".gopclntab", header) ||
	       elf_find_section(elf, ".data.rel.ro.gopclntab", header);
}

/* Some tools that strip a file drop or garble the names of its sections. */
static bool has_go_note(Elf *elf)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		struct cursor note = elf_raw_range(elf, segment.p_offset, segment.p_filesz);
		const uint8_t *header = cursor_take(&note, sizeof(GElf_Nhdr) + sizeof("Go"));
		if (segment.p_type == PT_NOTE && header &&
		    !memcmp(header + sizeof(GElf_Nhdr), "Go", sizeof("Go")))
			return true;
	}
	return false;
}

bool go_is_program(Elf *elf)
{
	GElf_Shdr header;
	return elf_find_section(elf, ".go.buildinfo", &header) || has_go_note(elf) ||
	       find_table_section(elf, &header);
}

/* The system's linker merges the table into the other constants of position-independent code. */
bool go_find_table(Elf *elf, go_table_taker *accept, void *context)
{
	GElf_Shdr header;
	if (!go_is_program(elf))
		return false;
	if (find_table_section(elf, &header))
		return accept(context, header.sh_addr, true);
	GElf_Phdr segment;
	unsigned tries = 0;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || segment.p_flags & PF_X)
			continue;
		const struct cursor all = elf_bytes_at(elf, segment.p_vaddr);
		for (struct cursor in = all; in.left && tries < MOST_TRIES; cursor_u32(&in)) {
			if (!go_layout_of(in))
				continue;
			tries++;
			if (accept(context, segment.p_vaddr + all.left - in.left, false))
				return true;
		}
	}
	return false;
}

static bool find_in_data(Elf *elf, const uint64_t start[2], uint64_t words[GO_MODULE_WORDS])
{
	const bool wide = gelf_getclass(elf) == ELFCLASS64;
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_W))
			continue;
		for (struct cursor in = elf_bytes_at(elf, segment.p_vaddr); in.left;) {
			struct cursor here = in;
			if (cursor_word(&in, wide) != start[0])
				continue;
			for (size_t word = 0; word < GO_MODULE_WORDS; word++)
				words[word] = cursor_word(&here, wide);
			if (words[1] == start[1])
				return true;
		}
	}
	return false;
}

/* lld leaves pointers zero in the file, and has their values only in their relocations. */
static bool find_in_relocations(Elf *elf, const uint64_t start[2], uint64_t words[GO_MODULE_WORDS])
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(elf_find_section(elf, ".rela.dyn", &header), NULL);
	GElf_Rela each, next;
	int first = 0;
	for (;; first++) {
		if (!gelf_getrela(data, first, &each) || !gelf_getrela(data, first + 1, &next))
			return false;
		if ((uint64_t)each.r_addend == start[0] && (uint64_t)next.r_addend == start[1])
			break;
	}
	memset(words, 0, GO_MODULE_WORDS * sizeof(*words));
	for (int i = first; gelf_getrela(data, i, &next); i++) {
		const uint64_t word = (next.r_offset - each.r_offset) / sizeof(uint64_t);
		if (word >= GO_MODULE_WORDS)
			break;
		words[word] = next.r_addend;
	}
	return true;
}

bool go_find_module(Elf *elf, const uint64_t start[2], uint64_t words[GO_MODULE_WORDS])
{
	return find_in_data(elf, start, words) || find_in_relocations(elf, start, words);
}
