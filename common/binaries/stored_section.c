#include "common/binaries/stored_section.h"

#include <libdeflate.h>

#include "common/base/text.h"
#include "common/io/codec_status.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif
/* zlib cannot pass 1,032; zstd can, but not on real DWARF. */
#define MOST_COMPRESSION 4096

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

bool stored_section_find(Elf *elf, const char *name, struct stored_section *out)
{
	GElf_Shdr header;
	AUTO_FREE char *old_style = xasprintf(".z%s", name + 1);
	if (!elf_find_section(elf, name, &header) && !elf_find_section(elf, old_style, &header))
		return false;
	struct cursor in = elf_raw_range(elf, header.sh_offset, header.sh_size);
	*out = (struct stored_section){ .method = NOT_COMPRESSED, .size = in.left };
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
	out->stored.big_endian = elf_is_big_endian(elf);
	return !in.overran && out->size && out->size / MOST_COMPRESSION <= in.left;
}

bool stored_section_inflate(const struct stored_section *section, void *to)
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
