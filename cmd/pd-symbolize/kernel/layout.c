#include "cmd/pd-symbolize/kernel/layout.h"

#include "cmd/pd-symbolize/symbols/elf_symbols.h"
#include "common/binaries/elf_file.h"

#define PAGE_MASK UINT64_C(0xfff)
/* A longer mapping was stretched to the first module, or to the top of memory. */
#define LARGEST_KERNEL ((uint64_t)256 << 20)
#define X86_64_MODULES_START UINT64_C(0xffffffffa0000000)

static uint64_t distance_in_list(struct kallsyms *list, const char *name, uint64_t anchor)
{
	uint64_t address;
	return kallsyms_address_of(list, name, &address) ? address - anchor : 0;
}

struct kernel_extent extent_of_list(struct kallsyms *list, uint64_t anchor)
{
	return (struct kernel_extent){ distance_in_list(list, "_etext", anchor),
				       distance_in_list(list, "_edata", anchor),
				       distance_in_list(list, "_end", anchor) };
}

static uint64_t distance_in_image(Elf *elf, const char *name, uint64_t anchor)
{
	uint64_t address;
	return elf_symbol_value(elf, name, &address) ? address - anchor : 0;
}

struct kernel_extent extent_of_image(Elf *elf, uint64_t anchor)
{
	return (struct kernel_extent){ distance_in_image(elf, "_etext", anchor),
				       distance_in_image(elf, "_edata", anchor),
				       distance_in_image(elf, "_end", anchor) };
}

static bool ends_at(const struct module *recorded, uint64_t distance)
{
	const uint64_t end = recorded->base + recorded->size, symbol = recorded->base + distance;
	return distance && (end == symbol || end == ((symbol + PAGE_MASK) & ~PAGE_MASK));
}

/* perf ends the kernel's mapping at _edata, or at _etext if it is older or the list has no data. */
enum kernel_fit kernel_fit(const struct module *recorded, struct kernel_extent extent)
{
	const uint64_t longest = extent.data ? extent.data : extent.text;
	if (!recorded->size || recorded->size >= LARGEST_KERNEL || !longest)
		return KERNEL_FITS;
	if (ends_at(recorded, extent.text) || ends_at(recorded, extent.data) ||
	    ends_at(recorded, extent.all))
		return KERNEL_FITS;
	const bool stretched_to_a_module =
		!((recorded->base + recorded->size) & PAGE_MASK) && recorded->size / 2 > longest;
	if (stretched_to_a_module)
		return KERNEL_FITS;
	return !extent.data && recorded->size > extent.text ? KERNEL_IN_DOUBT : KERNEL_DIFFERS;
}

bool place_module(const struct module *recorded, const struct kernel_table *symbols,
		  bool other_boot, uint64_t *shift)
{
	const uint64_t base = recorded->base;
	if (!other_boot && symbols->lowest >= base && symbols->highest - base < recorded->size) {
		*shift = base;
		return true;
	}
	/* It was loaded elsewhere, but by whole pages. On x86-64 its first function is in its first
	 * page; other machines may put pages of stubs before that. */
	const uint64_t in_page = (symbols->lowest - base) & PAGE_MASK;
	*shift = symbols->lowest - in_page;
	return !in_page || base >= X86_64_MODULES_START;
}

bool module_starts_with_stubs(Elf *elf)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *name =
			gelf_getshdr(section, &header) ? elf_section_name(elf, &header) : "";
		if (!strcmp(name, ".plt") || !strcmp(name, ".text"))
			return !strcmp(name, ".plt");
	}
	return false;
}
