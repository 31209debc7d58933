#include "common/binaries/dwarf_image.h"

#include <errno.h>
#include <libdeflate.h>

#include "common/base/text.h"
#include "common/io/codec_status.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif
#define NOT_COMPRESSED UINT32_MAX
/* zlib cannot pass 1,032; zstd can, but not on real DWARF. */
#define MOST_COMPRESSION 4096

static const struct wanted {
	const char *name;
	unsigned need;
} WANTED[] = {
	{ ".debug_frame", DWARF_FOR_FRAMES },	{ ".debug_info", DWARF_FOR_UNITS },
	{ ".debug_abbrev", DWARF_FOR_UNITS },	{ ".debug_str", DWARF_FOR_UNITS },
	{ ".debug_line_str", DWARF_FOR_UNITS }, { ".debug_str_offsets", DWARF_FOR_UNITS },
	{ ".debug_addr", DWARF_FOR_UNITS },	{ ".debug_ranges", DWARF_FOR_UNITS },
	{ ".debug_rnglists", DWARF_FOR_UNITS }, { ".debug_line", DWARF_FOR_LINES },
	{ ".debug_aranges", DWARF_FOR_LINES },
};

struct section {
	const char *name; /* in the image */
	struct cursor stored;
	uint32_t method;
	uint64_t size; /* once inflated */
};

/* The image is its header, the sections' contents, their names, and their headers. */
struct builder {
	bool wide, big_endian;
	struct buffer image, names, headers;
	uint16_t section_count;
};

static bool has_old_style_name(Elf *elf, const GElf_Shdr *header)
{
	return starts_with(elf_section_name(elf, header), ".zdebug_");
}

bool dwarf_is_compressed(Elf *elf)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    (header.sh_flags & SHF_COMPRESSED || has_old_style_name(elf, &header)))
			return true;
	return false;
}

static bool find_section(Elf *elf, const char *name, struct section *out)
{
	GElf_Shdr header;
	AUTO_FREE char *old_style = xasprintf(".z%s", name + 1);
	if (!elf_find_section(elf, name, &header) && !elf_find_section(elf, old_style, &header))
		return false;
	struct cursor in = elf_raw_range(elf, header.sh_offset, header.sh_size);
	*out = (struct section){ .name = name, .method = NOT_COMPRESSED, .size = in.left };
	if (header.sh_flags & SHF_COMPRESSED) {
		const bool wide = gelf_getclass(elf) == ELFCLASS64;
		out->method = cursor_u32(&in);
		cursor_take(&in, wide ? 4 : 0);
		out->size = cursor_word(&in, wide);
		cursor_take(&in, wide ? 8 : 4);
	} else if (has_old_style_name(elf, &header)) {
		in.big_endian = true;
		cursor_take(&in, strlen("ZLIB"));
		out->method = ELFCOMPRESS_ZLIB;
		out->size = cursor_u64(&in);
	}
	out->stored = in;
	return !in.overran && out->size && out->size / MOST_COMPRESSION <= in.left;
}

static bool inflate_exactly(const struct section *section, void *to)
{
	const struct cursor *from = &section->stored;
	if (section->method == NOT_COMPRESSED)
		return memcpy(to, from->at, section->size);
	if (section->method == ELFCOMPRESS_ZSTD)
		return checked_zstd(ZSTD_decompress(to, section->size, from->at, from->left)) ==
		       section->size;
	if (section->method != ELFCOMPRESS_ZLIB)
		return false;
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	if (!inflater)
		out_of_memory();
	const bool whole = libdeflate_zlib_decompress(inflater, from->at, from->left, to,
						      section->size, NULL) == LIBDEFLATE_SUCCESS;
	libdeflate_free_decompressor(inflater);
	return whole;
}

/* `sizes` has a letter for each value: h for 2 bytes, w for 4, and a for an address. */
static void add_fields(const struct builder *builder, struct buffer *out, const char *sizes,
		       const uint64_t *values)
{
	for (; *sizes; sizes++, values++) {
		const size_t size = *sizes == 'h' ? 2 : *sizes == 'a' && builder->wide ? 8 : 4;
		for (size_t i = 0; i < size; i++)
			buffer_add_char(out, (char)(*values >>
						    8 * (builder->big_endian ? size - 1 - i : i)));
	}
}

static void add_header(struct builder *builder, const char *name, uint32_t type, uint64_t offset,
		       uint64_t size)
{
	add_fields(builder, &builder->headers, "wwaaaawwaa",
		   (const uint64_t[10]){ builder->names.size, type, 0, 0, offset, size });
	buffer_add(&builder->names, name, strlen(name) + 1);
	builder->section_count++;
}

/* Adds at least one zero, which ends a string section whose last string does not end. */
static void pad(struct buffer *image)
{
	const uint64_t zeros = 0;
	buffer_add(image, &zeros, sizeof(zeros) - image->size % sizeof(zeros));
}

static void add_section(struct builder *builder, const struct section *section)
{
	struct buffer *image = &builder->image;
	if (!inflate_exactly(section, buffer_room(image, section->size)))
		return;
	add_header(builder, section->name, SHT_PROGBITS, image->size, section->size);
	image->size += section->size;
	pad(image);
}

static void finish(struct builder *builder, const GElf_Ehdr *original)
{
	struct buffer *image = &builder->image;
	add_header(builder, ".shstrtab", SHT_STRTAB, image->size,
		   builder->names.size + sizeof(".shstrtab"));
	buffer_add(image, builder->names.bytes, builder->names.size);
	pad(image);

	AUTO_BUFFER header = { 0 };
	const uint16_t count = builder->section_count;
	buffer_add(&header, original->e_ident, EI_NIDENT);
	add_fields(builder, &header, "hhwaaawhhhhhh",
		   (const uint64_t[]){ original->e_type, original->e_machine, EV_CURRENT, 0, 0,
				       image->size, original->e_flags, original->e_ehsize, 0, 0,
				       builder->headers.size / count, count, count - 1 });
	memcpy(image->bytes, header.bytes, header.size);
	buffer_add(image, builder->headers.bytes, builder->headers.size);
	buffer_release(&builder->names);
	buffer_release(&builder->headers);
}

struct elf_file *dwarf_image_new(const struct elf_file *file, unsigned needs)
{
	struct section sections[ARRAY_SIZE(WANTED)];
	size_t count = 0;
	uint64_t size = 4096; /* ample for all but the contents */
	for (size_t i = 0; i < ARRAY_SIZE(WANTED); i++)
		if (WANTED[i].need & needs &&
		    find_section(file->elf, WANTED[i].name, &sections[count]))
			size += sections[count++].size;

	/* The sizes are untrusted, so failing to get the memory is not fatal. */
	errno = ENOMEM;
	char *bytes = size < SIZE_MAX ? malloc(size) : NULL;
	if (!bytes)
		return NULL;
	struct builder builder = {
		.wide = gelf_getclass(file->elf) == ELFCLASS64,
		.big_endian = elf_is_big_endian(file->elf),
		.image = { memset(bytes, 0, sizeof(Elf64_Ehdr)), sizeof(Elf64_Ehdr), size },
	};
	add_header(&builder, "", SHT_NULL, 0, 0);
	for (size_t i = 0; i < count; i++)
		add_section(&builder, &sections[i]);
	GElf_Ehdr original = { 0 };
	gelf_getehdr(file->elf, &original);
	finish(&builder, &original);
	return elf_file_from_memory(&builder.image, file->path);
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
