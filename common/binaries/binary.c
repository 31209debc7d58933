#include "common/binaries/binary.h"

#include <errno.h>
#include <inttypes.h>
#include <libdeflate.h>

#include "common/base/cursor.h"
#include "common/binaries/build_id.h"
#include "common/binaries/stored_section.h"
#include "common/io/files.h"

struct segment {
	uint64_t offset, size, address;
	bool executable;
};

enum inflated {
	INFLATED_FRAMES,
	INFLATED_DEBUG,
	INFLATED_SHARED_DEBUG,
	INFLATED_COUNT,
};

static const unsigned NEEDS[INFLATED_COUNT] = {
	[INFLATED_FRAMES] = DWARF_FOR_FRAMES,
	[INFLATED_DEBUG] = DWARF_FOR_UNITS | DWARF_FOR_LINES | DWARF_LAZILY,
	[INFLATED_SHARED_DEBUG] = DWARF_FOR_UNITS | DWARF_FOR_LINES,
};

struct binary {
	struct places *places;
	struct elf_file *file;
	struct elf_file *separate_debug, *shared_debug;
	struct elf_file *superseded_debug; /* kept open, since it may have been handed out */
	struct dwarf_image *inflated[INFLATED_COUNT];
	char *read_error;
	bool being_read;
	const char *changed; /* the path of the file that has */
	bool sought_locally, sought_on_servers, sought_shared;
	char *recorded_path;
	uint32_t pid;
	VEC(struct segment) segments;
};

/* A debug file keeps the segments' addresses but not their offsets. Linkers put each at the first
 * free offset that is congruent to its address, so that is done again here. */
static void read_segments(struct binary *binary)
{
	uint64_t free_offset = 0;
	GElf_Phdr header;
	for (int i = 0; gelf_getphdr(binary->file->elf, i, &header); i++) {
		if (header.p_type != PT_LOAD)
			continue;
		struct segment segment = { binary->file->origin + header.p_offset, header.p_filesz,
					   header.p_vaddr, header.p_flags & PF_X };
		if (!binary->file->has_code) {
			uint64_t mask = header.p_align ? header.p_align - 1 : 0;
			segment.offset = free_offset + ((header.p_vaddr - free_offset) & mask);
			segment.size = header.p_memsz;
			free_offset = segment.offset + segment.size;
		}
		vec_push(&binary->segments, segment);
	}
}

struct binary *binary_new(struct places *places, struct elf_file *file, const char *recorded_path,
			  uint32_t pid)
{
	struct binary *binary = xcalloc(1, sizeof(*binary));
	binary->places = places;
	binary->file = file;
	binary->recorded_path = xstrdup(recorded_path);
	binary->pid = pid;
	read_segments(binary);
	return binary;
}

void binary_free(struct binary *binary)
{
	if (!binary)
		return;
	for (size_t i = 0; i < INFLATED_COUNT; i++)
		dwarf_image_free(binary->inflated[i]);
	elf_file_free(binary->file);
	elf_file_free(binary->separate_debug);
	elf_file_free(binary->shared_debug);
	elf_file_free(binary->superseded_debug);
	free(binary->read_error);
	free(binary->recorded_path);
	vec_release(&binary->segments);
	free(binary);
}

static void look_for_changes(struct binary *binary)
{
	const struct elf_file *const files[] = { binary->file, binary->separate_debug,
						 binary->shared_debug, binary->superseded_debug };
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		if (files[i] && file_has_changed(files[i]->path, &files[i]->stamp))
			binary->changed = files[i]->path;
}

bool binary_begin_reading(struct binary *binary)
{
	if (unlikely(!binary->being_read && !binary->changed)) {
		look_for_changes(binary);
		binary->being_read = !binary->changed;
	}
	return binary->being_read;
}

bool binary_end_reading(struct binary *binary)
{
	if (!binary->being_read)
		return true;
	binary->being_read = false;
	look_for_changes(binary);
	return !binary->changed;
}

char *binary_describe_change(const struct binary *binary)
{
	if (!binary->changed)
		return NULL;
	return xasprintf(
		"%s changed while it was being read; run again, and point --search DIR at a copy of the file that ran",
		binary->changed);
}

bool binary_address(const struct binary *binary, uint64_t offset, uint64_t *address)
{
	bool found = false;
	for (size_t i = 0; i < binary->segments.count; i++) {
		const struct segment *segment = &binary->segments.items[i];
		if (offset - segment->offset >= segment->size)
			continue;
		*address = offset - segment->offset + segment->address;
		found = true;
		if (segment->executable)
			break;
	}
	return found;
}

size_t binary_code_shifts(const struct binary *binary, struct shift shifts[MOST_SHIFTS])
{
	size_t count = 0;
	vec_each(&binary->segments, segment) {
		const uint64_t by = segment->address - segment->offset;
		if (!segment->executable || (count && shifts[count - 1].by == by))
			continue;
		if (count == MOST_SHIFTS)
			return 0;
		shifts[count] = (struct shift){ count ? segment->offset : 0, by };
		count++;
	}
	return count;
}

uint64_t binary_modified(const struct binary *binary)
{
	return binary->file->stamp.modified;
}

struct image_extent binary_image_extent(const struct binary *binary)
{
	struct image_extent extent = { 0 };
	if (!binary->segments.count)
		return extent;
	extent.start = binary->segments.items->address - binary->segments.items->offset +
		       binary->file->origin;
	GElf_Phdr header;
	for (int i = 0; gelf_getphdr(binary->file->elf, i, &header); i++) {
		const uint64_t reach = header.p_vaddr + header.p_memsz - extent.start;
		if (header.p_type == PT_LOAD && reach > extent.size)
			extent.size = reach;
	}
	return extent;
}

/* The file name that starts a link section; `rest` is left just after it. */
static const char *read_link(Elf *elf, const char *section, struct cursor *rest)
{
	const Elf_Data *data = elf_section_bytes(elf, section);
	if (!data)
		return NULL;
	*rest = cursor_over(data->d_buf, data->d_size);
	rest->big_endian = elf_is_big_endian(elf);
	return (const char *)cursor_take(rest, strnlen(data->d_buf, data->d_size) + 1);
}

struct debug_link {
	const char *name;
	uint32_t checksum;
};

static void try_link(struct search *search, const struct debug_link *link, const char *root,
		     const char *middle, const char *folder)
{
	if (search_is_over(search))
		return;
	AUTO_FREE char *path = xasprintf("%s%s%s/%s", root, middle, folder, link->name);
	AUTO(elf_file) *file = search_open(search, path);
	if (!file)
		return;
	if (!build_id_is_known(search->build_id)) {
		size_t size = 0;
		const char *bytes = elf_rawfile(file->elf, &size);
		if (!bytes || libdeflate_crc32(0, bytes, size) != link->checksum)
			return;
	}
	search_offer(search, TAKE(file));
}

static void follow_debug_link(struct binary *binary, struct search *search)
{
	struct cursor rest;
	struct debug_link link = { .name = read_link(binary->file->elf, ".gnu_debuglink", &rest) };
	if (!link.name)
		return;
	cursor_take(&rest, -(strlen(link.name) + 1) & 3);
	link.checksum = cursor_u32(&rest);

	AUTO_FREE char *found_in = path_folder(binary->file->path);
	AUTO_FREE char *ran_in = path_folder(binary->recorded_path);
	try_link(search, &link, found_in, "", "");
	try_link(search, &link, found_in, "/.debug", "");
	vec_each(&binary->places->roots, root) {
		try_link(search, &link, *root, "", ran_in);
		try_link(search, &link, *root, ran_in, "/.debug");
		try_link(search, &link, *root, "/usr/lib/debug", ran_in);
	}
	const char *listed = search_is_over(search)
				     ? NULL
				     : catalog_find_name(binary->places->catalog, link.name);
	if (listed) {
		AUTO_FREE char *folder = path_folder(listed);
		try_link(search, &link, folder, "", "");
	}
}

static void search_locally(struct binary *binary, struct search *search)
{
	/* A name tells apart the files that share an id. */
	follow_debug_link(binary, search);
	search_by_id(search, binary->places);
	if (!build_id_is_known(search->build_id))
		return;
	vec_each(&binary->places->roots, root) {
		search_try(search, "%s/usr/lib/debug%s.debug", *root, binary->recorded_path);
		search_try(search, "%s/usr/lib/debug%s", *root, binary->recorded_path);
	}
	if (binary->pid) {
		AUTO_FREE char *root = xasprintf("/proc/%" PRIu32 "/root", binary->pid);
		search_debug_folder(search, root);
	}
}

/* What stood in the way matters only if the search came to nothing. */
static void end_search(struct binary *binary, struct search *search)
{
	if (!binary->read_error && !search_is_over(search))
		binary->read_error = TAKE(search->read_error);
	free(search->read_error);
}

/* The best file that there is for debug information, which may have none. */
static struct elf_file *debug_file(struct binary *binary, bool ask_servers)
{
	if (binary->file->has_dwarf)
		return binary->file;
	struct search search = { .goal = SEARCH_DEBUG,
				 .build_id = binary->file->build_id,
				 .like = binary->file->elf,
				 .found = binary->separate_debug };
	if (!binary->sought_locally)
		search_locally(binary, &search);
	binary->sought_locally = true;
	if (ask_servers && !binary->sought_on_servers) {
		struct search remote = { SEARCH_DEBUG, search.build_id, .like = search.like };
		if (!search_is_over(&search))
			search_servers(&remote, binary->places);
		end_search(binary, &remote);
		binary->sought_on_servers = true;
		if (remote.found) {
			binary->superseded_debug = search.found;
			search.found = remote.found;
		}
	}
	end_search(binary, &search);
	binary->separate_debug = search.found;
	return search.found ? search.found : binary->file;
}

Elf *binary_elf(const struct binary *binary)
{
	return binary->file->has_code ? binary->file->elf : NULL;
}

struct cursor binary_bytes(const struct binary *binary)
{
	return elf_file_bytes(binary->file);
}

Elf *binary_symtab_elf(struct binary *binary)
{
	struct elf_file *file = debug_file(binary, false);
	if (!file->has_symtab)
		file = binary->file->has_symtab ? binary->file : debug_file(binary, true);
	return file->has_symtab ? file->elf : NULL;
}

static Elf *uncompressed(struct binary *binary, const struct elf_file *file, enum inflated which)
{
	if (!dwarf_is_compressed(file->elf))
		return file->elf;
	struct dwarf_image **image = &binary->inflated[which];
	if (!*image)
		*image = dwarf_image_new(file, NEEDS[which], binary->places->cache);
	if (!*image && !binary->read_error)
		binary->read_error = describe_read_error(file->path, ENOMEM);
	return *image ? dwarf_image_elf(*image) : NULL;
}

const struct elf_file *binary_debug_file(struct binary *binary)
{
	const struct elf_file *file = debug_file(binary, true);
	return file->has_dwarf ? file : NULL;
}

Elf *binary_debug_elf(struct binary *binary)
{
	const struct elf_file *file = binary_debug_file(binary);
	return file ? uncompressed(binary, file, INFLATED_DEBUG) : NULL;
}

struct dwarf_image *binary_debug_image(const struct binary *binary)
{
	return binary->inflated[INFLATED_DEBUG];
}

Elf *binary_frame_elf(struct binary *binary)
{
	struct elf_file *file =
		binary->file->has_debug_frame ? binary->file : debug_file(binary, true);
	return file->has_debug_frame ? uncompressed(binary, file, INFLATED_FRAMES) : NULL;
}

static struct elf_file *find_shared_debug(struct binary *binary)
{
	struct places *places = binary->places;
	const struct elf_file *debug = debug_file(binary, true);
	struct cursor rest;
	const char *name = read_link(debug->elf, ".gnu_debugaltlink", &rest);
	struct supplement_link link;
	if (!name && elf_read_supplement_link(debug->elf, &link) && !link.is_supplement) {
		name = link.path;
		rest = link.checksum;
	}
	AUTO_FREE char *build_id = name ? build_id_from_bytes(rest.at, rest.left) : NULL;
	if (!name || !build_id_is_known(build_id))
		return NULL;
	struct search search = { .goal = SEARCH_SHARED_DEBUG, .build_id = build_id };
	if (name[0] == '/') {
		vec_each(&places->roots, root)
			search_try(&search, "%s%s", *root, name);
	} else {
		AUTO_FREE char *real_path = realpath(debug->path, NULL);
		AUTO_FREE char *folder = path_folder(real_path ? real_path : debug->path);
		search_try(&search, "%s/%s", folder, name);
	}
	search_by_id(&search, places);
	search_servers(&search, places);
	end_search(binary, &search);
	return search.found;
}

Elf *binary_shared_debug_elf(struct binary *binary)
{
	if (!binary->sought_shared)
		binary->shared_debug = find_shared_debug(binary);
	binary->sought_shared = true;
	if (!binary->shared_debug)
		return NULL;
	return uncompressed(binary, binary->shared_debug, INFLATED_SHARED_DEBUG);
}

const char *binary_read_error(const struct binary *binary)
{
	return binary->read_error;
}

char *binary_locate(const struct binary *binary, const char *recorded_path)
{
	return places_locate(binary->places, recorded_path);
}

const char *binary_recorded_path(const struct binary *binary)
{
	return binary->recorded_path;
}

const char *binary_path(const struct binary *binary)
{
	return binary->file->path;
}

const char *binary_build_id(const struct binary *binary)
{
	return binary->file->build_id;
}

const char *binary_debug_path(const struct binary *binary)
{
	return (binary->separate_debug ? binary->separate_debug : binary->file)->path;
}
