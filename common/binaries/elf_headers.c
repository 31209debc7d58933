#include "common/binaries/elf_headers.h"

struct builder {
	bool wide, big_endian;
	struct buffer names, headers;
	uint16_t section_count;
};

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

void elf_headers_write(uint8_t *image, uint64_t tables_at, Elf *original,
		       const struct placed_section *sections, size_t section_count)
{
	struct builder builder = { .wide = gelf_getclass(original) == ELFCLASS64,
				   .big_endian = elf_is_big_endian(original) };
	add_header(&builder, "", SHT_NULL, 0, 0);
	for (size_t i = 0; i < section_count; i++)
		add_header(&builder, sections[i].name, SHT_PROGBITS, sections[i].offset,
			   sections[i].size);
	const uint64_t names_at = tables_at + ELF_TABLES_ROOM / 2;
	add_header(&builder, ".shstrtab", SHT_STRTAB, names_at,
		   builder.names.size + sizeof(".shstrtab"));
	memcpy(image + tables_at, builder.headers.bytes, builder.headers.size);
	memcpy(image + names_at, builder.names.bytes, builder.names.size);

	GElf_Ehdr like = { 0 };
	gelf_getehdr(original, &like);
	AUTO_BUFFER header = { 0 };
	const uint16_t count = builder.section_count;
	buffer_add(&header, like.e_ident, EI_NIDENT);
	add_fields(&builder, &header, "hhwaaawhhhhhh",
		   (const uint64_t[]){ like.e_type, like.e_machine, EV_CURRENT, 0, 0, tables_at,
				       like.e_flags, like.e_ehsize, 0, 0,
				       builder.headers.size / count, count, count - 1 });
	memcpy(image, header.bytes, header.size);
	buffer_release(&builder.names);
	buffer_release(&builder.headers);
}
