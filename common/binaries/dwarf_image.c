#include "common/binaries/dwarf_image.h"

#include <errno.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "common/binaries/elf_headers.h"
#include "common/binaries/lazy_section.h"
#include "common/binaries/stored_section.h"

#define CACHE_KIND "dwarf1"
/* What is loaded lazily is inflated twice, which pays only where most of it is never loaded. */
#define LAZY_SIZE_LEAST (8 * LAZY_BLOCK_SIZE)
#define UNITS_LOADED_MOST ((size_t)8 << 20)
#define THREAD_SIZE_LEAST ((size_t)512 << 10)
#define ALIGNMENT 8

static const struct wanted {
	const char *name;
	unsigned need;
	enum dwarf_part part;
} WANTED[] = {
	{ ".debug_frame", DWARF_FOR_FRAMES, DWARF_PART_COUNT },
	{ ".debug_abbrev", DWARF_FOR_UNITS, DWARF_PART_COUNT },
	{ ".debug_line_str", DWARF_FOR_UNITS, DWARF_PART_COUNT },
	{ ".debug_str_offsets", DWARF_FOR_UNITS, DWARF_PART_COUNT },
	{ ".debug_addr", DWARF_FOR_UNITS, DWARF_PART_COUNT },
	{ ".debug_ranges", DWARF_FOR_UNITS, DWARF_PART_COUNT },
	{ ".debug_rnglists", DWARF_FOR_UNITS, DWARF_PART_COUNT },
	{ ".debug_aranges", DWARF_FOR_LINES, DWARF_PART_COUNT },
	{ ".debug_line", DWARF_FOR_LINES, DWARF_LINES },
	{ ".debug_str", DWARF_FOR_UNITS, DWARF_STRINGS },
	{ ".debug_info", DWARF_FOR_UNITS, DWARF_UNITS },
};

struct section {
	const struct wanted *wanted;
	struct stored_section source;
	uint64_t offset; /* in the image */
	uint8_t *bytes;
	bool lazy, sound, has_thread;
	pthread_t thread;
};

/* An image is the ELF header, the tables of sections, and their contents. */
struct layout {
	Elf *original;
	struct section sections[ARRAY_SIZE(WANTED)];
	size_t count;
	uint64_t size;
};

struct part {
	struct lazy_section *lazy; /* NULL if it is there whole */
	struct cursor bytes;
};

struct dwarf_image {
	Elf *elf;
	struct cache_entry *entry; /* holds the bytes, unless `map` does */
	uint8_t *map;
	size_t map_size;
	struct part parts[DWARF_PART_COUNT];
};

static void plan(struct layout *layout, unsigned needs)
{
	layout->size = sizeof(Elf64_Ehdr) + ELF_TABLES_ROOM;
	for (const struct wanted *wanted = WANTED; wanted < WANTED + ARRAY_SIZE(WANTED); wanted++) {
		struct section section = { .wanted = wanted, .offset = layout->size };
		if (!(wanted->need & needs) ||
		    !stored_section_find(layout->original, wanted->name, &section.source))
			continue;
		layout->sections[layout->count++] = section;
		/* At least one zero follows, to end a last string that does not end. */
		layout->size += roundup(section.source.size + ALIGNMENT, ALIGNMENT);
	}
}

static void *inflate_section(void *argument)
{
	struct section *section = argument;
	section->sound = stored_section_inflate(&section->source, section->bytes);
	return NULL;
}

/* Inflates the sections that are not lazy, side by side, and leaves out any that is damaged.
 * False if one was. */
static bool fill(struct layout *layout, uint8_t *image)
{
	for (size_t i = layout->count; i-- > 0;) {
		struct section *section = &layout->sections[i];
		section->bytes = image + section->offset;
		section->sound = section->lazy;
		section->has_thread = false;
		if (section->lazy)
			continue;
		section->has_thread =
			section->source.size >= THREAD_SIZE_LEAST &&
			!pthread_create(&section->thread, NULL, inflate_section, section);
		if (!section->has_thread)
			inflate_section(section);
	}
	struct placed_section placed[ARRAY_SIZE(WANTED)];
	size_t count = 0;
	for (size_t i = 0; i < layout->count; i++) {
		struct section *section = &layout->sections[i];
		if (section->has_thread)
			pthread_join(section->thread, NULL);
		if (section->sound)
			placed[count++] =
				(struct placed_section){ section->wanted->name, section->offset,
							 section->source.size, 0 };
	}
	GElf_Ehdr like = { 0 };
	gelf_getehdr(layout->original, &like);
	elf_headers_write(image, image + sizeof(Elf64_Ehdr), sizeof(Elf64_Ehdr), &like, placed,
			  count);
	return count == layout->count;
}

/* A build-id alone would not do: tools such as dwz rewrite the DWARF and keep it. */
static char *cache_key(const struct layout *layout, const char *build_id)
{
	struct buffer key = { 0 };
	const struct cursor header = elf_raw_range(layout->original, 0, sizeof(Elf32_Ehdr));
	buffer_printf(&key, "%s %08" PRIx32, build_id, libdeflate_crc32(0, header.at, header.left));
	for (size_t i = 0; i < layout->count; i++) {
		const struct stored_section *source = &layout->sections[i].source;
		buffer_printf(&key, " %s:%" PRIu32 ":%" PRIu64 ":%zu:%08" PRIx32,
			      layout->sections[i].wanted->name, source->method, source->size,
			      source->stored.left,
			      libdeflate_crc32(0, source->stored.at, source->stored.left));
	}
	return buffer_text(&key);
}

/* A damaged file is never kept, so that it reads the same with a cache as without. */
static struct cache_entry *through_cache(struct layout *layout, const char *build_id,
					 const struct cache *cache)
{
	AUTO_FREE char *key = cache_key(layout, build_id);
	struct cache_entry *entry = cache_find(cache, CACHE_KIND, key);
	if (entry)
		return entry;
	entry = cache_draft(cache, CACHE_KIND, key, layout->size);
	if (!entry || !fill(layout, cache_entry_bytes(entry))) {
		cache_entry_free(entry);
		return NULL;
	}
	cache_publish(cache, entry);
	return entry;
}

static bool can_be_lazy(const struct section *section)
{
	const struct stored_section *source = &section->source;
	return section->wanted->part != DWARF_PART_COUNT && source->method == ELFCOMPRESS_ZLIB &&
	       source->size >= LAZY_SIZE_LEAST && source->stored.left <= UINT32_MAX;
}

static void start_lazy(struct dwarf_image *image, struct section *section)
{
	const enum dwarf_part part = section->wanted->part;
	uint8_t *bytes = image->map + section->offset;
	section->lazy = true;
	image->parts[part] = (struct part){
		lazy_section_new(section->source.stored, bytes, section->source.size,
				 part == DWARF_UNITS),
		cursor_over(bytes, section->source.size),
	};
	image->parts[part].bytes.big_endian = section->source.stored.big_endian;
}

/* The sizes are untrusted, so failing to get the memory is not fatal. */
static bool in_memory(struct dwarf_image *image, struct layout *layout, bool lazily)
{
	void *map = mmap(NULL, layout->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			 -1, 0);
	if (map == MAP_FAILED)
		return false;
	image->map = map;
	image->map_size = layout->size;
	/* Huge pages save faults where all is written, and would fill the holes elsewhere. */
	uint64_t dense = layout->size;
	for (size_t i = layout->count; i-- > 0;)
		if (lazily && can_be_lazy(&layout->sections[i]))
			dense = layout->sections[i].offset;
	madvise(map, layout->size, MADV_NOHUGEPAGE);
	madvise(map, dense, MADV_HUGEPAGE);
	for (size_t i = layout->count; i-- > 0;)
		if (lazily && can_be_lazy(&layout->sections[i]))
			start_lazy(image, &layout->sections[i]);
	fill(layout, map);
	return true;
}

struct dwarf_image *dwarf_image_new(const struct elf_file *file, unsigned needs,
				    const struct cache *cache)
{
	struct layout layout = { .original = file->elf };
	plan(&layout, needs);
	AUTO(dwarf_image) *image = xcalloc(1, sizeof(*image));
	const bool fits = layout.size < SIZE_MAX;
	if (fits && cache)
		image->entry = through_cache(&layout, file->build_id, cache);
	if (image->entry)
		image->elf =
			elf_memory(cache_entry_bytes(image->entry), cache_entry_size(image->entry));
	else if (fits && in_memory(image, &layout, needs & DWARF_LAZILY))
		image->elf = elf_memory((char *)image->map, image->map_size);
	return image->elf ? TAKE(image) : NULL;
}

void dwarf_image_free(struct dwarf_image *image)
{
	if (!image)
		return;
	for (size_t i = 0; i < DWARF_PART_COUNT; i++)
		lazy_section_free(image->parts[i].lazy);
	elf_end(image->elf);
	cache_entry_free(image->entry);
	if (image->map)
		munmap(image->map, image->map_size);
	free(image);
}

Elf *dwarf_image_elf(const struct dwarf_image *image)
{
	return image->elf;
}

bool dwarf_image_is_lazy(const struct dwarf_image *image, enum dwarf_part part, const void *byte)
{
	if (!image)
		return false;
	const struct cursor *bytes = &image->parts[part].bytes;
	return (uintptr_t)byte - (uintptr_t)bytes->at < bytes->left;
}

bool dwarf_image_would_wait(struct dwarf_image *image, uint64_t offset)
{
	return image && image->parts[DWARF_UNITS].lazy &&
	       lazy_section_would_wait(image->parts[DWARF_UNITS].lazy, offset);
}

bool dwarf_image_load(struct dwarf_image *image, enum dwarf_part part, uint64_t offset,
		      uint64_t size)
{
	return !image || !image->parts[part].lazy ||
	       lazy_section_load(image->parts[part].lazy, offset, size);
}

bool dwarf_image_load_heads(struct dwarf_image *image)
{
	return !image || !image->parts[DWARF_UNITS].lazy ||
	       lazy_section_wait(image->parts[DWARF_UNITS].lazy);
}

bool dwarf_image_load_unit(struct dwarf_image *image, enum dwarf_part part, uint64_t offset)
{
	if (!image || !image->parts[part].lazy)
		return true;
	struct cursor unit = image->parts[part].bytes;
	cursor_take(&unit, offset);
	return dwarf_image_load(image, part, offset, DWARF_UNIT_LENGTH_MOST) &&
	       dwarf_image_load(image, part, offset, dwarf_unit_size(unit));
}

void dwarf_image_trim_units(struct dwarf_image *image)
{
	if (image && image->parts[DWARF_UNITS].lazy)
		lazy_section_trim(image->parts[DWARF_UNITS].lazy, UNITS_LOADED_MOST);
}

const char *dwarf_image_load_string(struct dwarf_image *image, const char *text)
{
	if (!dwarf_image_is_lazy(image, DWARF_STRINGS, text))
		return text;
	const struct cursor *strings = &image->parts[DWARF_STRINGS].bytes;
	for (size_t at = (const uint8_t *)text - strings->at, size; at < strings->left;
	     at += size) {
		size = MIN(LAZY_PAGE_SIZE - at % LAZY_PAGE_SIZE, strings->left - at);
		if (!dwarf_image_load(image, DWARF_STRINGS, at, size))
			return NULL;
		if (memchr(strings->at + at, 0, size))
			break;
	}
	return text;
}

Dwarf *dwarf_open(Elf *elf)
{
	errno = 0;
	Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
	if (dwarf)
		dwarf_new_oom_handler(dwarf, out_of_memory);
	else if (errno == ENOMEM)
		out_of_memory();
	return dwarf;
}
