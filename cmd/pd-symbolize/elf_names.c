#include "cmd/pd-symbolize/elf_names.h"

#include "cmd/pd-symbolize/symbols/elf_symbols.h"
#include "cmd/pd-symbolize/symbols/go_names.h"
#include "cmd/pd-symbolize/symbols/plt.h"
#include "common/binaries/frame_bounds.h"
#include "common/io/decompress.h"
#include "common/runtimes/go_module.h"

struct elf_names {
	struct binary *binary;
	const struct naming *naming;
	bool has_thumb, want_lines;
	struct symtab functions;
	struct elf_file *mini_debug_info;
	struct ranges plt_sections;
	struct symtab stubs;
	bool stubs_read;
	struct debug_info *debug_info;
	struct go_table *go_table;
	struct go_names go;
	struct ranges bounds;
	bool bounds_read;
};

/* Fedora and others keep the symbols that .dynsym lacks in a compressed ELF file in a section. */
static struct elf_file *open_mini_debug_info(Elf *elf)
{
	const Elf_Data *compressed = elf_section_bytes(elf, ".gnu_debugdata");
	AUTO_BUFFER image = { 0 };
	if (!compressed || !decompress_all(compressed->d_buf, compressed->d_size, &image))
		return NULL;
	return elf_file_from_memory(&image, ".gnu_debugdata");
}

static void read_functions(struct elf_names *names, Elf *full, Elf *ran)
{
	if (full) {
		elf_symbols_add(&names->functions, full, SHT_SYMTAB, ran);
	} else if (ran) {
		names->mini_debug_info = open_mini_debug_info(ran);
		if (names->mini_debug_info)
			elf_symbols_add(&names->functions, names->mini_debug_info->elf, SHT_SYMTAB,
					ran);
	}
	/* Also beside a .symtab, which may have been stripped of some names. */
	if (ran)
		elf_symbols_add(&names->functions, ran, SHT_DYNSYM, ran);
	symtab_finish(&names->functions);
}

/* Only C code has .eh_frame. */
static bool go_table_suffices(const struct elf_names *names, Elf *ran)
{
	return names->go_table && go_table_has_inlining(names->go_table) &&
	       !elf_section_bytes(ran, ".eh_frame");
}

struct elf_names *elf_names_new(struct binary *binary, const struct naming *naming, bool want_lines)
{
	struct elf_names *names = xcalloc(1, sizeof(*names));
	names->binary = binary;
	names->naming = naming;
	Elf *full = binary_symtab_elf(binary), *ran = binary_elf(binary);
	read_functions(names, full, ran);
	if (ran)
		plt_add_sections(&names->plt_sections, ran);

	GElf_Ehdr header = { 0 };
	gelf_getehdr(ran ? ran : full, &header);
	names->has_thumb = header.e_machine == EM_ARM;
	names->want_lines = want_lines;
	names->go_table = go_table_open(ran);
	names->go = (struct go_names){ names->go_table, &names->functions, naming };
	/* A kernel module's DWARF would have to be relocated first. */
	if (want_lines && header.e_type != ET_REL && !go_table_suffices(names, ran))
		names->debug_info = debug_info_open(binary, naming);
	return names;
}

void elf_names_free(struct elf_names *names)
{
	if (!names)
		return;
	debug_info_free(names->debug_info);
	go_table_free(names->go_table);
	ranges_release(&names->bounds);
	symtab_release(&names->stubs);
	symtab_release(&names->functions);
	ranges_release(&names->plt_sections);
	elf_file_free(names->mini_debug_info);
	free(names);
}

static bool resolve_stub(struct elf_names *names, uint64_t address, struct lookup_result *out)
{
	if (!ranges_covering(&names->plt_sections, address, NULL))
		return false;
	if (!names->stubs_read) {
		plt_add_stubs(&names->stubs, binary_elf(names->binary), &names->functions);
		symtab_finish(&names->stubs);
		names->stubs_read = true;
	}
	return symtab_resolve(&names->stubs, names->naming, address, out);
}

bool elf_names_resolve_symbol(struct elf_names *names, uint64_t address, struct lookup_result *out)
{
	return resolve_stub(names, address, out) ||
	       go_names_resolve(&names->go, address, false, out) ||
	       symtab_resolve(&names->functions, names->naming, address, out);
}

/* Go's table goes before DWARF, unless it lacks the inlined calls. */
static bool resolve_go(const struct elf_names *names, uint64_t address, struct lookup_result *out)
{
	return names->go_table && (!names->debug_info || go_table_has_inlining(names->go_table)) &&
	       go_names_resolve(&names->go, address, names->want_lines, out);
}

bool elf_names_resolve(struct elf_names *names, uint64_t address, struct lookup_result *out)
{
	if (resolve_stub(names, address, out) || resolve_go(names, address, out))
		return true;
	bool has_symbol = symtab_resolve(&names->functions, names->naming, address, out);
	if (!names->debug_info)
		return has_symbol;

	/* The symbol's name wins, since it tells a clone such as f.cold from f; but not if it has
	 * no size and was only stretched over a function whose own symbol is gone. */
	const struct location by_symbol = out->levels.items[0];
	bool certain = symtab_is_certain(&names->functions, address);
	struct debug_answer answer =
		debug_info_locate(names->debug_info, address, !certain, &out->levels);
	out->has_lines = answer.complete;
	if (certain || (has_symbol && answer.start <= out->symbol.start)) {
		out->levels.items[0].function = by_symbol.function;
		out->levels.items[0].linkage_name = by_symbol.linkage_name;
	} else {
		out->symbol = (struct symbol){ .start = answer.start };
		out->end = answer.end;
	}
	return out->levels.items[0].function;
}

void elf_names_locate(struct elf_names *names, uint64_t address, locations *levels)
{
	struct lookup_result in_go = { .levels = *levels };
	const bool is_go = resolve_go(names, address, &in_go);
	*levels = in_go.levels;
	levels->count = is_go && in_go.has_lines ? levels->count : 0;
	if (!is_go && names->debug_info)
		debug_info_locate(names->debug_info, address, true, levels);
}

const uint8_t *elf_names_checksum(struct elf_names *names, uint64_t address, string_id path)
{
	return names->debug_info && !names->go_table
		       ? debug_info_checksum(names->debug_info, address, path)
		       : NULL;
}

bool elf_names_unnamed_start(struct elf_names *names, uint64_t address, uint64_t *start)
{
	if (!names->bounds_read && binary_elf(names->binary))
		frame_bounds_read(&names->bounds, binary_elf(names->binary));
	names->bounds_read = true;
	const struct range *function = ranges_covering(&names->bounds, address, NULL);
	*start = function ? function->start : 0;
	return function;
}

bool elf_names_is_go(const struct elf_names *names)
{
	return binary_elf(names->binary) && go_is_program(binary_elf(names->binary));
}

uint64_t elf_names_turn(const struct elf_names *names, uint64_t address)
{
	const bool is_stub = ranges_covering(&names->plt_sections, address, NULL);
	return names->debug_info && !is_stub ? debug_info_turn(names->debug_info, address) : 0;
}

bool elf_names_would_wait(const struct elf_names *names, uint64_t address)
{
	return names->debug_info && debug_info_would_wait(names->debug_info, address) &&
	       !ranges_covering(&names->plt_sections, address, NULL);
}

bool elf_names_has_thumb(const struct elf_names *names)
{
	return names->has_thumb;
}

const struct symtab *elf_names_functions(const struct elf_names *names)
{
	return &names->functions;
}

struct debug_info *elf_names_debug_info(const struct elf_names *names)
{
	return names->debug_info;
}

const char *elf_names_problem(const struct elf_names *names)
{
	return names->debug_info ? debug_info_problem(names->debug_info) : NULL;
}
