/* Debian 12's libdw reads no package, and only libdw can join a unit to its skeleton. So each unit
 * is shown to it as a .dwo file, with a skeleton made to name that. All such files are views of one
 * file in memory, whose header is rewritten for each, so that what they share is there once. */
#include "cmd/pd-symbolize/dwarf/package.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "cmd/pd-symbolize/dwarf/package_index.h"
#include "common/base/process.h"
#include "common/binaries/elf_headers.h"
#include "common/binaries/stored_section.h"

#define ALIGNMENT 8

static const char *const SLICED[SLICE_COUNT] = {
	[SLICE_INFO] = ".debug_info.dwo",
	[SLICE_ABBREV] = ".debug_abbrev.dwo",
	[SLICE_STRING_OFFSETS] = ".debug_str_offsets.dwo",
	[SLICE_RANGE_LISTS] = ".debug_rnglists.dwo",
};

static const char *const OF_SKELETONS[] = { ".debug_addr", ".debug_ranges", ".debug_rnglists" };

struct view {
	Elf *elf;
	Dwarf *dwarf;
};

struct package {
	struct elf_file *file;
	GElf_Ehdr header;
	struct cursor index, sliced[SLICE_COUNT];
	VEC(void *) inflated;
	int fd;
	uint64_t size;
	bool failed; /* to write */
	struct placed_section strings, of_skeletons[ARRAY_SIZE(OF_SKELETONS)];
	VEC(struct view) views;
};

/* Empty if it is absent or damaged. */
static struct cursor read_section(struct package *package, Elf *elf, const char *name)
{
	struct stored_section section;
	if (!stored_section_find(elf, name, &section))
		return cursor_over(NULL, 0);
	if (section.method == NOT_COMPRESSED)
		return section.stored;
	vec_push(&package->inflated, xmalloc(section.size));
	struct cursor bytes = section.stored;
	bytes.at = package->inflated.items[package->inflated.count - 1];
	bytes.left = stored_section_inflate(&section, (void *)bytes.at) ? section.size : 0;
	return bytes;
}

static void write_at(struct package *package, uint64_t offset, const void *bytes, size_t size)
{
	package->failed |= lseek(package->fd, (off_t)offset, SEEK_SET) < 0 ||
			   !write_all(package->fd, bytes, size);
}

/* At least one zero follows, to end a last string that does not end. */
static struct placed_section append(struct package *package, const char *name, struct cursor bytes)
{
	const struct placed_section section = { name, package->size, bytes.left, 0 };
	write_at(package, section.offset, bytes.at, bytes.left);
	package->size += roundup(bytes.left + 1, ALIGNMENT);
	return section;
}

struct package *package_new(struct elf_file *file, Elf *skeletons)
{
	struct package *package = xmalloc(sizeof(*package));
	*package = (struct package){ .file = file,
				     .fd = memfd_create("package", MFD_CLOEXEC),
				     .size = sizeof(Elf64_Ehdr) };
	package->index = read_section(package, file->elf, ".debug_cu_index");
	if (!package->index.left || !gelf_getehdr(skeletons, &package->header)) {
		package_free(package);
		return NULL;
	}
	for (enum slice slice = 0; slice < SLICE_COUNT; slice++)
		package->sliced[slice] = read_section(package, file->elf, SLICED[slice]);
	package->strings = append(package, ".debug_str.dwo",
				  read_section(package, file->elf, ".debug_str.dwo"));
	for (size_t i = 0; i < ARRAY_SIZE(OF_SKELETONS); i++)
		package->of_skeletons[i] =
			append(package, OF_SKELETONS[i],
			       read_section(package, skeletons, OF_SKELETONS[i]));
	return package;
}

void package_free(struct package *package)
{
	if (!package)
		return;
	vec_each(&package->views, view) {
		dwarf_end(view->dwarf);
		elf_end(view->elf);
	}
	vec_each(&package->inflated, bytes)
		free(*bytes);
	vec_release(&package->views);
	vec_release(&package->inflated);
	if (package->fd >= 0)
		close(package->fd);
	elf_file_free(package->file);
	free(package);
}

/* Makes the file one of just these sections. */
static void show(struct package *package, const struct placed_section *sections, size_t count)
{
	uint8_t header[sizeof(Elf64_Ehdr)] = { 0 }, tables[ELF_TABLES_ROOM] = { 0 };
	elf_headers_write(header, tables, package->size, &package->header, sections, count);
	append(package, "", cursor_over(tables, sizeof(tables)));
	write_at(package, 0, header, sizeof(header));
}

struct skeleton_writer {
	struct buffer abbreviation, unit;
	bool big_endian;
};

static void add_number(struct skeleton_writer *writer, uint64_t value, size_t size)
{
	buffer_add_number(&writer->unit, value, size, writer->big_endian);
}

/* All the names are below 2^14, and so take two bytes of LEB128. */
static void declare(struct skeleton_writer *writer, unsigned attribute, uint8_t form)
{
	const uint8_t bytes[] = { attribute | 0x80, attribute >> 7, form };
	buffer_add(&writer->abbreviation, bytes, sizeof(bytes));
}

static void copy_offset(struct skeleton_writer *writer, Dwarf_Die *skeleton, unsigned attribute,
			bool is_wide)
{
	Dwarf_Attribute found;
	Dwarf_Word offset;
	if (!dwarf_attr(skeleton, attribute, &found))
		return;
	/* As a plain number, lest libdw check it against a section that it was not given. */
	if (found.form == DW_FORM_sec_offset)
		found.form = is_wide ? DW_FORM_data8 : DW_FORM_data4;
	if (dwarf_formudata(&found, &offset))
		return;
	declare(writer, attribute, DW_FORM_sec_offset);
	add_number(writer, offset, sizeof(uint32_t));
}

/* A unit of one entry, with all that libdw takes from a skeleton. */
static void write_skeleton(struct skeleton_writer *writer, Dwarf_Die *skeleton, const char *path)
{
	Dwarf_Half version = 0;
	uint64_t id = 0;
	uint8_t address_size = 0, offset_size = 0;
	dwarf_cu_info(skeleton->cu, &version, NULL, NULL, NULL, &id, &address_size, &offset_size);
	const uint8_t start[] = { 1, dwarf_tag(skeleton), DW_CHILDREN_no };
	buffer_add(&writer->abbreviation, start, sizeof(start));

	add_number(writer, version, 2);
	if (version >= 5) {
		add_number(writer, DW_UT_skeleton, 1);
		add_number(writer, address_size, 1);
		add_number(writer, 0, 4); /* where its abbreviation is */
		add_number(writer, id, 8);
		add_number(writer, 1, 1);
	} else {
		add_number(writer, 0, 4);
		add_number(writer, address_size, 1);
		add_number(writer, 1, 1);
		declare(writer, DW_AT_GNU_dwo_id, DW_FORM_data8);
		add_number(writer, id, 8);
	}
	declare(writer, version >= 5 ? DW_AT_dwo_name : DW_AT_GNU_dwo_name, DW_FORM_string);
	buffer_add(&writer->unit, path, strlen(path) + 1);
	Dwarf_Addr base;
	if (!dwarf_lowpc(skeleton, &base)) {
		declare(writer, DW_AT_low_pc, DW_FORM_addr);
		add_number(writer, base, MIN(address_size, sizeof(base)));
	}
	static const unsigned BASES[] = { DW_AT_addr_base, DW_AT_GNU_addr_base,
					  DW_AT_GNU_ranges_base };
	for (size_t i = 0; i < ARRAY_SIZE(BASES); i++)
		copy_offset(writer, skeleton, BASES[i], offset_size == sizeof(uint64_t));
	buffer_add(&writer->abbreviation, "\0\0", 3);
}

static Dwarf *open_skeleton(struct package *package, Dwarf_Die *skeleton)
{
	struct skeleton_writer writer = { .big_endian =
						  package->header.e_ident[EI_DATA] == ELFDATA2MSB };
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", package->fd);
	write_skeleton(&writer, skeleton, path);
	AUTO_BUFFER unit = { 0 };
	buffer_add_number(&unit, writer.unit.size, sizeof(uint32_t), writer.big_endian);
	buffer_add(&unit, writer.unit.bytes, writer.unit.size);

	struct placed_section sections[ARRAY_SIZE(OF_SKELETONS) + 2];
	sections[0] = append(package, ".debug_info", cursor_over(unit.bytes, unit.size));
	sections[1] = append(package, ".debug_abbrev",
			     cursor_over(writer.abbreviation.bytes, writer.abbreviation.size));
	memcpy(sections + 2, package->of_skeletons, sizeof(package->of_skeletons));
	show(package, sections, ARRAY_SIZE(sections));
	buffer_release(&writer.abbreviation);
	buffer_release(&writer.unit);

	struct view view = { .elf = elf_begin(package->fd, ELF_C_READ_MMAP, NULL) };
	view.dwarf = package->failed ? NULL : dwarf_open(view.elf);
	vec_push(&package->views, view);
	return view.dwarf;
}

bool package_open_unit(struct package *package, Dwarf_Die *skeleton, Dwarf_Die *contents)
{
	uint64_t id;
	struct slice_range ranges[SLICE_COUNT];
	if (dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL) ||
	    !package_index_find(package->index, id, ranges))
		return false;
	Dwarf *dwarf = open_skeleton(package, skeleton);

	struct placed_section sections[SLICE_COUNT + 1] = { [SLICE_COUNT] = package->strings };
	for (enum slice slice = 0; slice < SLICE_COUNT; slice++) {
		struct cursor whole = package->sliced[slice];
		cursor_take(&whole, ranges[slice].offset);
		sections[slice] =
			append(package, SLICED[slice], cursor_part(&whole, ranges[slice].size));
	}
	show(package, sections, ARRAY_SIZE(sections));
	Dwarf_CU *unit;
	return dwarf && !package->failed &&
	       !dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, NULL, contents) && contents->addr;
}
