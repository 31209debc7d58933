#include "cmd/pd-symbolize/dwarf/debug_info.h"

#include <errno.h>
#include <unistd.h>

#include "cmd/pd-symbolize/dwarf/aranges.h"
#include "cmd/pd-symbolize/dwarf/split_units.h"
#include "common/binaries/dwarf_image.h"

struct unit_slot {
	Dwarf_Die root;
	bool split; /* its entries are in a .dwo file */
	bool incomplete;
	struct ranges ranges; /* as it gives them itself; read only to check a hint */
	struct unit *unit; /* NULL until it is needed */
};

struct debug_info {
	const char *path;
	Dwarf *dwarf, *shared;
	struct split_units split_units;
	struct unit_context context;
	VEC(struct unit_slot) units;
	struct pairmap unit_by_root, unit_by_hint; /* -> 1 + an index in units */
	struct ranges hints;
	bool indexed;
	struct ranges unit_ranges; /* of all units, once indexed */
	VEC(uint32_t) unit_by_rank;
	char *problem, *unit_problem; /* of the file as a whole, and of some unit */
};

static char *describe(const char *cause, const char *name, const char *cure)
{
	return xasprintf("inlined functions and lines are missing, since %s%s %s", cause, name,
			 cure);
}

static char *describe_damage(const struct debug_info *info)
{
	return describe("the DWARF in ", info->path, "is damaged; rebuild or reinstall that file");
}

static void note_damage(struct debug_info *info)
{
	if (!info->problem)
		info->problem = describe_damage(info);
}

/* Takes the text. The one that is kept must not depend on the order in which units are read. */
static void note_unit_problem(struct debug_info *info, char *text)
{
	if (!info->unit_problem || strcmp(text, info->unit_problem) < 0)
		SWAP(info->unit_problem, text);
	free(text);
}

static struct cursor section_cursor(Elf *elf, const char *name)
{
	const Elf_Data *data = elf_section_bytes(elf, name);
	struct cursor bytes = data ? cursor_over(data->d_buf, data->d_size) : cursor_over(NULL, 0);
	bytes.big_endian = elf_is_big_endian(elf);
	return bytes;
}

static uint64_t lowest_code(Elf *elf)
{
	uint64_t lowest = UINT64_MAX;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) &&
		    header.sh_addr && header.sh_addr < lowest)
			lowest = header.sh_addr;
	}
	return lowest == UINT64_MAX ? 1 : lowest;
}

/* Left to itself, libdw would open whatever is at the path in the link, without checking it. */
static void open_shared(struct debug_info *info, struct binary *binary, Elf *elf)
{
	GElf_Shdr header;
	Elf_Scn *link = elf_find_section(elf, ".gnu_debugaltlink", &header);
	if (!link && !elf_section_bytes(elf, ".debug_sup"))
		return;
	info->shared = dwarf_open(binary_shared_debug_elf(binary));
	if (!info->shared && binary_read_error(binary))
		info->problem = describe("the dwz file of ", info->path, "could not be read");
	else if (!info->shared)
		info->problem = describe("the dwz file of ", info->path,
					 "was not found; put it in a folder given to --search");
	header.sh_type = SHT_NOBITS;
	if (link)
		gelf_update_shdr(link, &header);
}

static bool has_code(uint8_t unit_type)
{
	return unit_type == DW_UT_compile || unit_type == DW_UT_skeleton;
}

static uint32_t number_unit(struct debug_info *info, const Dwarf_Die *root, uint8_t type)
{
	uint64_t known = pairmap_get(&info->unit_by_root, (uintptr_t)root->addr, 0);
	if (known)
		return known - 1;
	vec_push(&info->units,
		 (struct unit_slot){ .root = *root, .split = type == DW_UT_skeleton });
	pairmap_put(&info->unit_by_root, (uintptr_t)root->addr, 0, info->units.count);
	return info->units.count - 1;
}

/* Asks every unit for its ranges. Their values are ranks in the file, for `unit_by_rank`. */
static void index_units(struct debug_info *info)
{
	Dwarf_CU *at = NULL;
	uint8_t type;
	Dwarf_Die root;
	int status;
	struct dwarf_image *image = info->context.sections.image;
	if (!dwarf_image_load_heads(image)) {
		note_damage(info);
		return;
	}
	while ((status = dwarf_get_units(info->dwarf, at, &at, NULL, &type, &root, NULL)) == 0) {
		if (!type || !die_load_root(image, &root) || dwarf_tag(&root) == DW_TAG_invalid)
			note_damage(info);
		else if (has_code(type) &&
			 die_add_ranges(&root, info->context.sections.lowest_code,
					&info->unit_ranges, info->unit_by_rank.count))
			vec_push(&info->unit_by_rank, number_unit(info, &root, type));
	}
	ranges_sort(&info->unit_ranges);
	if (status < 0)
		note_damage(info);
}

/* 1 + the number of the unit whose header is at `offset`, or 0. */
static uint32_t follow_hint(struct debug_info *info, uint32_t offset)
{
	Dwarf_Die inside, root;
	uint8_t type;
	if (!dwarf_image_load_unit(info->context.sections.image, DWARF_UNITS, offset) ||
	    !dwarf_offdie(info->dwarf, offset, &inside) ||
	    dwarf_cu_info(inside.cu, NULL, &type, &root, NULL, NULL, NULL, NULL) ||
	    !has_code(type) || !die_load_unit(info->context.sections.image, &root))
		return 0;
	const uint32_t number = number_unit(info, &root, type);
	struct ranges *ranges = &info->units.items[number].ranges;
	if (!ranges->all.count &&
	    die_add_ranges(&root, info->context.sections.lowest_code, ranges, 0))
		ranges_sort(ranges);
	return number + 1;
}

static struct unit_slot *hinted_unit(struct debug_info *info, uint64_t address)
{
	const struct range *hint = ranges_first_covering(&info->hints, address);
	if (!hint)
		return NULL;
	uint32_t known = pairmap_get(&info->unit_by_hint, hint->value, 0);
	if (!known) {
		known = follow_hint(info, hint->value);
		pairmap_put(&info->unit_by_hint, hint->value, 0, known);
	}
	struct unit_slot *slot = known ? &info->units.items[known - 1] : NULL;
	return slot && ranges_covering(&slot->ranges, address, NULL) ? slot : NULL;
}

/* A profile touches few of a large file's units, so all are asked only where the hints fail. */
static struct unit_slot *unit_at(struct debug_info *info, uint64_t address)
{
	struct unit_slot *slot = hinted_unit(info, address);
	if (slot)
		return slot;
	if (!info->indexed)
		index_units(info);
	info->indexed = true;
	const struct range *range = ranges_first_covering(&info->unit_ranges, address);
	return range ? &info->units.items[info->unit_by_rank.items[range->value]] : NULL;
}

struct debug_info *debug_info_open(struct binary *binary, const struct naming *naming)
{
	Elf *elf = binary_debug_elf(binary);
	if (!elf)
		return NULL;
	const struct elf_file *file = binary_debug_file(binary);
	struct debug_info *info = xcalloc(1, sizeof(*info));
	info->path = file->path;
	info->split_units.binary = binary;
	open_shared(info, binary, file->elf);
	info->dwarf = dwarf_open(elf);
	if (!info->dwarf || !section_cursor(elf, ".debug_info").left) {
		note_damage(info);
		info->indexed = true;
		return info;
	}
	if (info->shared)
		dwarf_setalt(info->dwarf, info->shared);
	info->context = (struct unit_context){
		.dict = naming->dict,
		.names = function_names_new(naming, binary_debug_image(binary)),
		.sections = { section_cursor(elf, ".debug_line"), section_cursor(elf, ".debug_str"),
			      section_cursor(elf, ".debug_line_str"), lowest_code(file->elf),
			      binary_debug_image(binary) },
	};
	aranges_read(section_cursor(elf, ".debug_aranges"), info->context.sections.lowest_code,
		     &info->hints);
	return info;
}

void debug_info_free(struct debug_info *info)
{
	if (!info)
		return;
	vec_each(&info->units, slot) {
		unit_free(slot->unit);
		ranges_release(&slot->ranges);
	}
	pairmap_release(&info->unit_by_root);
	pairmap_release(&info->unit_by_hint);
	ranges_release(&info->hints);
	vec_release(&info->unit_by_rank);
	vec_release(&info->units);
	ranges_release(&info->unit_ranges);
	function_names_free(info->context.names);
	split_units_release(&info->split_units);
	dwarf_end(info->dwarf);
	dwarf_end(info->shared);
	free(info->problem);
	free(info->unit_problem);
	free(info);
}

static char *describe_missing_dwo(const char *path)
{
	AUTO_FREE char *read_error = access(path, R_OK) ? describe_read_error(path, errno) : NULL;
	if (read_error)
		return describe("", read_error, "(it is a .dwo file)");
	return describe(
		"", path,
		"is missing or from another build; put the right .dwo file there, or the program's .dwp beside the program");
}

static bool open_split_unit(struct debug_info *info, Dwarf_Die *root, Dwarf_Die *contents)
{
	AUTO_FREE char *missing = NULL;
	if (split_units_open(&info->split_units, root, contents, &missing))
		return true;
	note_unit_problem(info, missing ? describe_missing_dwo(missing) : describe_damage(info));
	return false;
}

static void open_unit(struct debug_info *info, struct unit_slot *slot)
{
	Dwarf_Die contents;
	slot->incomplete = slot->split && !open_split_unit(info, &slot->root, &contents);
	if (!slot->split || slot->incomplete)
		contents = slot->root;
	slot->unit = unit_new(&info->context, &slot->root, &contents);
}

struct debug_answer debug_info_locate(struct debug_info *info, uint64_t address, bool named,
				      locations *levels)
{
	struct dwarf_image *image = info->context.sections.image;
	dwarf_image_trim_units(image);
	struct unit_slot *slot = unit_at(info, address);
	if (!slot) {
		levels->count = 0;
		vec_push(levels, (struct location){ 0 });
		return (struct debug_answer){ .complete = !info->problem };
	}
	info->context.damaged = !die_load_unit(image, &slot->root);
	if (!slot->unit)
		open_unit(info, slot);
	const struct range range = unit_locate(slot->unit, address, named, levels);
	if (info->context.damaged) {
		slot->incomplete = true;
		note_unit_problem(info, describe_damage(info));
	}
	return (struct debug_answer){ !slot->incomplete, range.start, range.end };
}

const uint8_t *debug_info_checksum(struct debug_info *info, uint64_t address, string_id path)
{
	return unit_checksum(unit_at(info, address)->unit, path);
}

uint64_t debug_info_turn(const struct debug_info *info, uint64_t address)
{
	const struct range *hint = ranges_first_covering(&info->hints, address);
	return hint ? hint->value : UINT64_MAX;
}

bool debug_info_would_wait(const struct debug_info *info, uint64_t address)
{
	struct dwarf_image *image = info->context.sections.image;
	return dwarf_image_would_wait(image, UINT64_MAX) &&
	       dwarf_image_would_wait(image, debug_info_turn(info, address));
}

const char *debug_info_problem(const struct debug_info *info)
{
	return info->problem ?: info->unit_problem;
}
