#include "cmd/pd-symbolize/symbols/plt.h"

#include "cmd/pd-symbolize/symbols/slots.h"
#include "common/base/cursor.h"
#include "common/binaries/elf_file.h"

struct plt {
	uint16_t machine;
	struct symtab *stubs;
	struct slots slots;
	uint64_t got; /* what i386 stubs count from */
};

/* One section of stubs. */
struct code {
	const uint8_t *bytes;
	uint64_t address, size, entry_size;
};

static bool holds_stubs(Elf *elf, const GElf_Shdr *header)
{
	const char *name = elf_section_name(elf, header);
	return header->sh_type == SHT_PROGBITS && (header->sh_flags & SHF_EXECINSTR) &&
	       (strcmp(name, ".plt") == 0 || strncmp(name, ".plt.", 5) == 0 ||
		strcmp(name, ".iplt") == 0);
}

void plt_add_sections(struct ranges *sections, Elf *elf)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		if (gelf_getshdr(section, &header) && holds_stubs(elf, &header))
			ranges_add(sections, header.sh_addr,
				   range_end(header.sh_addr, header.sh_size), 0);
	}
	ranges_sort(sections);
}

/* The next stub may end this one sooner. */
static void add_stub(struct plt *plt, uint64_t start, uint64_t end, uint64_t slot)
{
	const char *name = slots_name(&plt->slots, slot);
	struct symtab_entry entry = { .name = "", .binding = BINDING_BOUNDARY, .plt_stub = true };
	if (name) {
		entry.name = name;
		entry.binding = BINDING_GLOBAL;
	}
	symtab_add(plt->stubs, start, end, entry);
}

static uint64_t lazy_slot(const struct plt *plt, uint64_t index)
{
	return index < plt->slots.lazy.count ? plt->slots.lazy.items[index] : 0;
}

static bool skip_if(struct cursor *in, const char *opcode)
{
	size_t size = strlen(opcode);
	return in->left >= size && memcmp(in->at, opcode, size) == 0 && cursor_take(in, size);
}

/* The slot that an x86 stub uses, or 0. */
static uint64_t decode_x86(const struct plt *plt, struct cursor in, uint64_t address)
{
	bool wide = plt->machine == EM_X86_64;
	uint64_t end = address + in.left;
	skip_if(&in, wide ? "\xf3\x0f\x1e\xfa" : "\xf3\x0f\x1e\xfb"); /* endbr */
	if (skip_if(&in, wide ? "\x41\xbb" : "\xb9")) /* mold: mov $index to a register */
		cursor_u32(&in);
	skip_if(&in, "\xf2"); /* bnd */
	if (skip_if(&in, "\xff\x25")) { /* jmp *slot */
		int32_t operand = cursor_u32(&in);
		return wide ? end - in.left + operand : (uint32_t)operand;
	}
	if (!wide && skip_if(&in, "\xff\xa3")) /* jmp *slot(%ebx) */
		return (uint32_t)(plt->got + cursor_u32(&in));
	if (skip_if(&in, "\x68")) /* push $index: the lazy half of a stub in .plt.sec */
		return lazy_slot(plt, cursor_u32(&in) / (wide ? 1 : sizeof(Elf32_Rel)));
	return 0;
}

static void scan_x86(struct plt *plt, const struct code *code)
{
	/* Short stubs are a jump and two bytes of padding, and not every linker gives their size.
	 */
	bool is_short =
		code->entry_size == 8 ||
		(code->size >= 8 && code->bytes[0] == 0xff && code->bytes[1] != 0x35 &&
		 code->bytes[1] != 0xb3 && (code->bytes[6] == 0x66 || code->bytes[6] == 0xcc));
	uint64_t stub_size = is_short ? 8 : 16;
	for (uint64_t at = 0; at + stub_size <= code->size; at += stub_size) {
		uint64_t start = code->address + at;
		add_stub(plt, start, start + stub_size,
			 decode_x86(plt, cursor_over(code->bytes + at, stub_size), start));
	}
}

/* Instructions are little-endian on both ARM architectures. 0 outside the section. */
static uint32_t instruction_at(const struct code *code, uint64_t at)
{
	struct cursor in = cursor_over(code->bytes, code->size);
	cursor_take(&in, at);
	return cursor_u32(&in);
}

/* [bti c;] adrp x16, page; ldr x17, [x16, #offset] */
static void scan_aarch64(struct plt *plt, const struct code *code)
{
	for (uint64_t at = 0; at < code->size; at += 4) {
		uint32_t adrp = instruction_at(code, at), ldr = instruction_at(code, at + 4);
		if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
			continue;
		uint64_t pages = ((adrp >> 3) & 0x1ffffc) | ((adrp >> 29) & 3);
		pages -= (pages & 0x100000) << 1;
		uint64_t slot = ((code->address + at) & ~(uint64_t)0xfff) + (pages << 12) +
				((ldr >> 10) & 0xfff) * 8;
		uint64_t start = at - (instruction_at(code, at - 4) == 0xd503245f ? 4 : 0);
		add_stub(plt, code->address + start, code->address + code->size, slot);
	}
}

static uint32_t arm_immediate(uint32_t instruction)
{
	uint32_t value = instruction & 0xff, turn = (instruction >> 7) & 0x1e;
	return (value >> turn) | (value << (-turn & 31));
}

/* [bx pc, from Thumb;] add ip, pc, #a; add ip, ip, #b ...; ldr pc, [ip, #c]! */
static void scan_arm(struct plt *plt, const struct code *code)
{
	for (uint64_t at = 0; at < code->size; at += 4) {
		if ((instruction_at(code, at) & 0xfffff000) != 0xe28fc000)
			continue;
		uint32_t slot = code->address + at + 8 + arm_immediate(instruction_at(code, at));
		uint64_t next = at + 4;
		for (; (instruction_at(code, next) & 0xfffff000) == 0xe28cc000; next += 4)
			slot += arm_immediate(instruction_at(code, next));
		if ((instruction_at(code, next) & 0xfffff000) != 0xe5bcf000)
			continue;
		uint64_t start = at - ((instruction_at(code, at - 4) & 0xffff) == 0x4778 ? 4 : 0);
		add_stub(plt, code->address + start, code->address + code->size,
			 slot + (instruction_at(code, next) & 0xfff));
	}
}

/* Where the ABI fixes the layout: a header of 32 bytes, then a stub for each relocation. */
static void scan_in_order(struct plt *plt, const struct code *code, uint64_t stub_size)
{
	if (code->size != 32 + plt->slots.lazy.count * stub_size)
		return;
	for (size_t i = 0; i < plt->slots.lazy.count; i++) {
		uint64_t start = code->address + 32 + i * stub_size;
		add_stub(plt, start, start + stub_size, lazy_slot(plt, i));
	}
}

static void scan(struct plt *plt, Elf_Scn *section, const GElf_Shdr *header)
{
	const Elf_Data *data = elf_getdata(section, NULL);
	if (!data || !data->d_buf)
		return;
	struct code code = { data->d_buf, header->sh_addr, data->d_size, header->sh_entsize };
	if (plt->machine == EM_X86_64 || plt->machine == EM_386)
		scan_x86(plt, &code);
	else if (plt->machine == EM_AARCH64)
		scan_aarch64(plt, &code);
	else if (plt->machine == EM_ARM)
		scan_arm(plt, &code);
	else if (plt->machine == EM_S390 || plt->machine == EM_RISCV)
		scan_in_order(plt, &code, plt->machine == EM_S390 ? 32 : 16);
}

void plt_add_stubs(struct symtab *stubs, Elf *elf, const struct symtab *functions)
{
	GElf_Ehdr file;
	if (!gelf_getehdr(elf, &file))
		return;
	struct plt plt = { .machine = file.e_machine, .stubs = stubs };
	GElf_Shdr header;
	if (elf_find_section(elf, ".got.plt", &header) || elf_find_section(elf, ".got", &header))
		plt.got = header.sh_addr;
	slots_read(&plt.slots, elf, functions);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, &header) && holds_stubs(elf, &header))
			scan(&plt, section, &header);
	}
	slots_release(&plt.slots);
}
