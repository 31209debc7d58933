#include "cmd/pd-symbolize/symbols/elf_symbols.h"

#include "common/binaries/elf_file.h"

#define VERSION_HIDDEN 0x8000
#define DESCRIPTOR_SIZE 24
/* Names lie in no order, so each is fetched from memory so many symbols before its turn. */
#define NAMES_AHEAD 16

/* Where a section of code lies. `end` is 0 for other sections. */
struct code_section {
	uint64_t start, end, shift;
};

typedef VEC(struct code_section) code_sections;

struct symbol_section {
	Elf_Data *symbols, *large_indexes, *versions;
	const char *names;
	size_t names_size;
};

static bool open_symbols(Elf *elf, uint32_t type, struct symbol_section *out)
{
	*out = (struct symbol_section){ 0 };
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		if (!gelf_getshdr(section, &header))
			continue;
		if (header.sh_type == SHT_SYMTAB_SHNDX && type == SHT_SYMTAB)
			out->large_indexes = elf_getdata(section, NULL);
		if (header.sh_type == SHT_GNU_versym && type == SHT_DYNSYM)
			out->versions = elf_getdata(section, NULL);
		if (header.sh_type != type || out->symbols)
			continue;
		const Elf_Data *names = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
		const char *last =
			names && names->d_buf ? memrchr(names->d_buf, 0, names->d_size) : NULL;
		if (!last)
			continue;
		out->symbols = elf_getdata(section, NULL);
		out->names = names->d_buf;
		out->names_size = last - out->names;
	}
	return out->symbols;
}

static const char *name_of(const struct symbol_section *section, const GElf_Sym *symbol)
{
	return symbol->st_name < section->names_size ? section->names + symbol->st_name : "";
}

/* The kernel packs a module's sections of code in file order, and frees the .init ones. */
static void find_code(Elf *elf, bool relocatable, code_sections *sections)
{
	uint64_t loaded = 0;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
			continue;
		struct code_section code = { header.sh_addr,
					     range_end(header.sh_addr, header.sh_size), 0 };
		if (relocatable) {
			if (strncmp(elf_section_name(elf, &header), ".init", 5) == 0)
				continue;
			code.shift =
				loaded + (header.sh_addralign ? -loaded % header.sh_addralign : 0);
			code.end = loaded = range_end(code.shift, header.sh_size);
		}
		*vec_at(sections, elf_ndxscn(section)) = code;
	}
}

/* .symtab spells an old version NAME@VERSION, and the current one NAME@@VERSION. */
static bool is_old_version(const struct symbol_section *section, int index, const char *name)
{
	GElf_Versym version;
	if (section->versions)
		return gelf_getversym(section->versions, index, &version) &&
		       (version & VERSION_HIDDEN);
	const char *mark = strchr(name, '@');
	return mark && mark[1] != '@';
}

static enum binding binding_of(const GElf_Sym *symbol)
{
	if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
		return BINDING_LOCAL;
	return GELF_ST_BIND(symbol->st_info) == STB_WEAK ? BINDING_WEAK : BINDING_GLOBAL;
}

static bool names_code(const GElf_Sym *symbol, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	if (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT)
		return *name;
	/* Hidden markers are the linker's, or annobin's. */
	return type == STT_NOTYPE && *name && !is_mapping_symbol(name) &&
	       strncmp(name, ".L", 2) != 0 &&
	       (symbol->st_size || GELF_ST_VISIBILITY(symbol->st_other) != STV_HIDDEN);
}

static void fetch_name(const struct symbol_section *section, int index)
{
	GElf_Sym symbol;
	if (gelf_getsym(section->symbols, index, &symbol))
		__builtin_prefetch(name_of(section, &symbol));
}

/* On big-endian ppc64 a function's symbol is that of a descriptor, which starts with the address of
 * its code. A debug file lacks those bytes. */
struct descriptors {
	GElf_Shdr header;
	struct cursor bytes;
};

static struct descriptors find_descriptors(const GElf_Ehdr *file, Elf *ran)
{
	struct descriptors found = { 0 };
	if (file->e_machine == EM_PPC64 && file->e_type != ET_REL &&
	    elf_find_section(ran, ".opd", &found.header))
		found.bytes = elf_raw_range(ran, found.header.sh_offset, found.header.sh_size);
	return found;
}

/* Makes such a symbol that of the code, and returns its section. */
static size_t follow_descriptor(const struct descriptors *descriptors, const code_sections *code,
				GElf_Sym *symbol, size_t section)
{
	struct cursor in = descriptors->bytes;
	cursor_take(&in, symbol->st_value - descriptors->header.sh_addr);
	const uint64_t start = cursor_u64(&in);
	if (in.overran || GELF_ST_TYPE(symbol->st_info) == STT_OBJECT)
		return section;
	for (size_t i = 0; i < code->count; i++) {
		if (start < code->items[i].start || start >= code->items[i].end)
			continue;
		symbol->st_value = start;
		/* Old assemblers give the descriptor's size. */
		symbol->st_size = symbol->st_size == DESCRIPTOR_SIZE ? 0 : symbol->st_size;
		return i;
	}
	return section;
}

void elf_symbols_add(struct symtab *table, Elf *elf, uint32_t section_type, Elf *ran)
{
	GElf_Ehdr file;
	struct symbol_section section;
	if (!gelf_getehdr(elf, &file) || !open_symbols(elf, section_type, &section))
		return;
	code_sections code = { 0 };
	find_code(elf, file.e_type == ET_REL, &code);
	symtab_expect(table, section.symbols->d_size / sizeof(GElf_Sym));

	const struct descriptors descriptors = find_descriptors(&file, ran);
	const char *source_file = NULL;
	GElf_Sym symbol;
	Elf32_Word large_index;
	for (int i = 0;
	     gelf_getsymshndx(section.symbols, section.large_indexes, i, &symbol, &large_index);
	     i++) {
		fetch_name(&section, i + NAMES_AHEAD);
		const char *name = name_of(&section, &symbol);
		if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
			source_file = *name ? name : NULL;
		size_t index = symbol.st_shndx == SHN_XINDEX ? large_index : symbol.st_shndx;
		if (unlikely(descriptors.bytes.left))
			index = follow_descriptor(&descriptors, &code, &symbol, index);
		if ((symbol.st_shndx >= SHN_LORESERVE && symbol.st_shndx != SHN_XINDEX) ||
		    index >= code.count || !code.items[index].end || !names_code(&symbol, name))
			continue;
		uint64_t start = symbol.st_value + code.items[index].shift;
		if (file.e_machine == EM_ARM && GELF_ST_TYPE(symbol.st_info) != STT_OBJECT)
			start &= ~(uint64_t)1; /* the mark of Thumb code */
		struct symtab_entry entry = {
			.name = name,
			.source_file = binding_of(&symbol) == BINDING_LOCAL ? source_file : NULL,
			.binding = is_old_version(&section, i, name) ? BINDING_OBSOLETE
								     : binding_of(&symbol),
			.sized = symbol.st_size,
			.ifunc = GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC,
		};
		symtab_add(table, start,
			   entry.sized ? range_end(start, symbol.st_size) : code.items[index].end,
			   entry);
	}
	vec_release(&code);
}

static bool names_variable(Elf *elf, const GElf_Sym *symbol, Elf32_Word large_index)
{
	const int type = GELF_ST_TYPE(symbol->st_info);
	if (!symbol->st_size || (type != STT_OBJECT && type != STT_COMMON && type != STT_NOTYPE) ||
	    (symbol->st_shndx >= SHN_LORESERVE && symbol->st_shndx != SHN_XINDEX))
		return false;
	GElf_Shdr header;
	Elf_Scn *section =
		elf_getscn(elf, symbol->st_shndx == SHN_XINDEX ? large_index : symbol->st_shndx);
	return gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
	       !(header.sh_flags & SHF_TLS) &&
	       (type != STT_NOTYPE || !(header.sh_flags & SHF_EXECINSTR));
}

static void add_variables(struct symtab *table, Elf *elf, uint32_t section_type)
{
	struct symbol_section section;
	if (!open_symbols(elf, section_type, &section))
		return;
	GElf_Sym symbol;
	Elf32_Word large_index;
	for (int i = 0;
	     gelf_getsymshndx(section.symbols, section.large_indexes, i, &symbol, &large_index);
	     i++) {
		const char *name = name_of(&section, &symbol);
		if (!names_variable(elf, &symbol, large_index) || !*name)
			continue;
		const enum binding binding =
			is_old_version(&section, i, name) ? BINDING_OBSOLETE : binding_of(&symbol);
		symtab_add(
			table, symbol.st_value, range_end(symbol.st_value, symbol.st_size),
			(struct symtab_entry){ .name = name, .binding = binding, .sized = true });
	}
}

void elf_variables_read(struct symtab *table, Elf *full, Elf *ran)
{
	if (full)
		add_variables(table, full, SHT_SYMTAB);
	if (ran)
		add_variables(table, ran, SHT_DYNSYM);
	symtab_finish(table);
}

void elf_symbols_visit(Elf *elf, uint32_t section_type,
		       void (*visit)(void *context, const GElf_Sym *symbol, const char *name),
		       void *context)
{
	struct symbol_section section;
	if (!open_symbols(elf, section_type, &section))
		return;
	code_sections code = { 0 };
	find_code(elf, false, &code);
	GElf_Sym symbol;
	for (int i = 0; gelf_getsym(section.symbols, i, &symbol); i++)
		if (symbol.st_shndx < code.count && code.items[symbol.st_shndx].end)
			visit(context, &symbol, name_of(&section, &symbol));
	vec_release(&code);
}

bool elf_symbol_value(Elf *elf, const char *name, uint64_t *value)
{
	struct symbol_section section;
	if (!open_symbols(elf, SHT_SYMTAB, &section))
		return false;
	GElf_Sym symbol;
	for (int i = 0; gelf_getsym(section.symbols, i, &symbol); i++) {
		if (symbol.st_shndx != SHN_UNDEF && strcmp(name_of(&section, &symbol), name) == 0) {
			*value = symbol.st_value;
			return true;
		}
	}
	return false;
}
