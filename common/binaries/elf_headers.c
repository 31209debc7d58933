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
		buffer_add_number(out, *values, size, builder->big_endian);
	}
}

static void add_header(struct builder *builder, struct placed_section section, uint32_t type)
{
	add_fields(builder, &builder->headers, "wwaaaawwaa",
		   (const uint64_t[10]){ builder->names.size, type, 0, section.address,
					 section.offset, section.size });
	buffer_add(&builder->names, section.name, strlen(section.name) + 1);
	builder->section_count++;
}

void elf_headers_write(uint8_t *header, uint8_t *tables, uint64_t tables_at, const GElf_Ehdr *like,
		       const struct placed_section *sections, size_t section_count)
{
	struct builder builder = { .wide = like->e_ident[EI_CLASS] == ELFCLASS64,
				   .big_endian = like->e_ident[EI_DATA] == ELFDATA2MSB };
	add_header(&builder, (struct placed_section){ .name = "" }, SHT_NULL);
	for (size_t i = 0; i < section_count; i++)
		add_header(&builder, sections[i], SHT_PROGBITS);
	const size_t names_at = ELF_TABLES_ROOM / 2;
	add_header(&builder,
		   (struct placed_section){ ".shstrtab", tables_at + names_at,
					    builder.names.size + sizeof(".shstrtab"), 0 },
		   SHT_STRTAB);
	memcpy(tables, builder.headers.bytes, builder.headers.size);
	memcpy(tables + names_at, builder.names.bytes, builder.names.size);

	AUTO_BUFFER start = { 0 };
	const uint16_t count = builder.section_count;
	buffer_add(&start, like->e_ident, EI_NIDENT);
	add_fields(&builder, &start, "hhwaaawhhhhhh",
		   (const uint64_t[]){ like->e_type, like->e_machine, EV_CURRENT, 0, 0, tables_at,
				       like->e_flags, like->e_ehsize, 0, 0,
				       builder.headers.size / count, count, count - 1 });
	memcpy(header, start.bytes, start.size);
	buffer_release(&builder.names);
	buffer_release(&builder.headers);
}
