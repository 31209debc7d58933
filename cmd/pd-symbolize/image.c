#include "cmd/pd-symbolize/image.h"

#include "cmd/pd-symbolize/symbols/elf_symbols.h"
#include "cmd/pd-symbolize/symbols/plt.h"
#include "common/binaries/elf_file.h"
#include "common/io/decompress.h"

struct image {
	struct binary *binary;
	const struct naming *naming;
	bool has_thumb;
	struct symtab functions;
	struct elf_file *mini_debug_info;
	struct spans plt_sections;
	struct symtab stubs;
	bool stubs_read;
	struct debug_info *debug_info;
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

static void read_functions(struct image *image, Elf *full, Elf *ran)
{
	if (full) {
		elf_symbols_add(&image->functions, full, SHT_SYMTAB);
	} else if (ran) {
		image->mini_debug_info = open_mini_debug_info(ran);
		if (image->mini_debug_info)
			elf_symbols_add(&image->functions, image->mini_debug_info->elf, SHT_SYMTAB);
	}
	/* Also beside a .symtab, which may have been stripped of some names. */
	if (ran)
		elf_symbols_add(&image->functions, ran, SHT_DYNSYM);
	symtab_finish(&image->functions);
}

struct image *image_new(struct binary *binary, const struct naming *naming, bool want_lines)
{
	struct image *image = xcalloc(1, sizeof(*image));
	image->binary = binary;
	image->naming = naming;
	Elf *full = binary_symtab_elf(binary), *ran = binary_elf(binary);
	read_functions(image, full, ran);
	if (ran)
		plt_add_sections(&image->plt_sections, ran);

	GElf_Ehdr header = { 0 };
	gelf_getehdr(ran ? ran : full, &header);
	image->has_thumb = header.e_machine == EM_ARM;
	/* A kernel module's DWARF would have to be relocated first. */
	if (want_lines && header.e_type != ET_REL)
		image->debug_info = debug_info_open(binary, naming);
	return image;
}

void image_free(struct image *image)
{
	if (!image)
		return;
	debug_info_free(image->debug_info);
	symtab_release(&image->stubs);
	symtab_release(&image->functions);
	spans_release(&image->plt_sections);
	elf_file_free(image->mini_debug_info);
	free(image);
}

static bool resolve_stub(struct image *image, uint64_t address, struct lookup_result *out)
{
	if (!spans_covering(&image->plt_sections, address, NULL))
		return false;
	if (!image->stubs_read) {
		plt_add_stubs(&image->stubs, binary_elf(image->binary), &image->functions);
		symtab_finish(&image->stubs);
		image->stubs_read = true;
	}
	return symtab_resolve(&image->stubs, image->naming, address, out);
}

bool image_resolve(struct image *image, uint64_t address, struct lookup_result *out)
{
	if (resolve_stub(image, address, out))
		return true;
	bool has_symbol = symtab_resolve(&image->functions, image->naming, address, out);
	if (!image->debug_info)
		return has_symbol;

	/* The symbol's name wins, since it tells a clone such as f.cold from f; but not if it has
	 * no size and was only stretched over a function whose own symbol is gone. */
	string_id name = out->levels.items[0].function;
	bool certain = symtab_is_certain(&image->functions, address);
	struct debug_answer answer =
		debug_info_locate(image->debug_info, address, !certain, &out->levels);
	out->has_lines = answer.complete;
	if (certain || (has_symbol && answer.start <= out->symbol.start))
		out->levels.items[0].function = name;
	else
		out->symbol = (struct symbol){ .start = answer.start };
	return out->levels.items[0].function;
}

bool image_has_thumb(const struct image *image)
{
	return image->has_thumb;
}

bool image_has_dwarf(const struct image *image)
{
	return image->debug_info;
}

const char *image_trouble(const struct image *image)
{
	return image->debug_info ? debug_info_trouble(image->debug_info) : NULL;
}
