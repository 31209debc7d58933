#include "cmd/pd-symbolize/dwarf/line_table.h"

#include <dwarf.h>

/* A look-up runs the program for at most this many rows. */
#define ROWS_PER_MARK 32
/* The cursor and the row stay in registers only if no call is given their address. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

static const char *string_at(const struct line_header *header, struct cursor section,
			     uint64_t offset)
{
	cursor_take(&section, offset);
	if (!dwarf_image_load_string(header->sections->image, (const char *)section.at))
		return NULL;
	return cursor_text(&section);
}

/* One field of a file or folder in DWARF 5. Every form that is accepted takes at least a byte. */
static bool read_field(struct cursor *in, const struct line_header *header, uint64_t form,
		       const char **text, uint64_t *number)
{
	switch (form) {
	case DW_FORM_string:
		*text = cursor_text(in);
		break;
	case DW_FORM_line_strp:
		*text = string_at(header, header->sections->line_strings,
				  cursor_word(in, header->wide));
		break;
	case DW_FORM_strp:
		*text = string_at(header, header->sections->strings, cursor_word(in, header->wide));
		break;
	case DW_FORM_udata:
		*number = cursor_uleb(in);
		break;
	case DW_FORM_data1:
		*number = cursor_u8(in);
		break;
	case DW_FORM_data2:
		*number = cursor_u16(in);
		break;
	case DW_FORM_data4:
	case DW_FORM_data8:
		*number = cursor_word(in, form == DW_FORM_data8);
		break;
	case DW_FORM_data16:
		cursor_take(in, 16);
		break;
	case DW_FORM_block:
		cursor_take(in, cursor_uleb(in));
		break;
	default:
		return false;
	}
	return !in->overran;
}

static bool read_described_list(struct cursor *in, const struct line_header *header,
				struct line_table *table, bool of_folders)
{
	uint8_t field_count = cursor_u8(in);
	struct cursor description = *in;
	for (unsigned i = 0; i < 2U * field_count; i++)
		cursor_uleb(in);
	uint64_t count = cursor_uleb(in);
	if (count && !field_count)
		return false;
	for (uint64_t i = 0; i < count; i++) {
		struct line_file file = { 0 };
		struct cursor fields = description;
		for (unsigned j = 0; j < field_count; j++) {
			uint64_t meaning = cursor_uleb(&fields), number = 0;
			const char *text = NULL;
			const uint8_t *start = in->at;
			const uint64_t form = cursor_uleb(&fields);
			if (!read_field(in, header, form, &text, &number))
				return false;
			if (meaning == DW_LNCT_path)
				file.name = text;
			else if (meaning == DW_LNCT_directory_index)
				file.folder = number;
			else if (meaning == DW_LNCT_MD5 && form == DW_FORM_data16)
				file.md5 = start;
		}
		if (of_folders)
			vec_push(&table->folders, file);
		else
			vec_push(&table->files, file);
	}
	return !in->overran;
}

/* Before DWARF 5, folder 0 is the unit's own, and there is no file 0. */
static bool read_old_lists(struct cursor *in, struct line_table *table, const char *compiled_in)
{
	vec_push(&table->folders, (struct line_file){ .name = compiled_in });
	for (const char *name; (name = cursor_text(in)) && *name;)
		vec_push(&table->folders, (struct line_file){ .name = name });
	vec_push(&table->files, (struct line_file){ 0 });
	for (const char *name; (name = cursor_text(in)) && *name;) {
		vec_push(&table->files,
			 (struct line_file){ .name = name, .folder = cursor_uleb(in) });
		cursor_uleb(in); /* time */
		cursor_uleb(in); /* size */
	}
	return !in->overran;
}

/* Leaves `unit` at the line program. */
static bool read_header(struct cursor *unit, struct line_header *header, struct line_table *table,
			const char *compiled_in)
{
	header->version = cursor_u16(unit);
	if (header->version >= 5)
		cursor_take(unit, 2); /* sizes of an address and a segment */
	struct cursor in = cursor_part(unit, cursor_word(unit, header->wide));
	header->instruction_size = cursor_u8(&in);
	cursor_take(&in, header->version >= 4 ? 2 : 1); /* operations a word; default is_stmt */
	header->line_base = (int8_t)cursor_u8(&in);
	header->line_range = cursor_u8(&in);
	header->opcode_base = cursor_u8(&in);
	header->operand_counts = cursor_take(&in, header->opcode_base - (uint64_t)1);
	if (in.overran || header->version < 2 || header->version > 5 || !header->line_range)
		return false;
	if (header->version < 5)
		return read_old_lists(&in, table, compiled_in);
	return read_described_list(&in, header, table, true) &&
	       read_described_list(&in, header, table, false);
}

enum step {
	STEP_NOTHING,
	STEP_ROW,
	STEP_END_OF_SEQUENCE,
};

ALWAYS_INLINE enum step run_extended(struct cursor in, struct line_row *row)
{
	uint8_t opcode = cursor_u8(&in);
	if (opcode == DW_LNE_set_address)
		row->address = cursor_word(&in, in.left == 8);
	else if (opcode == DW_LNE_set_discriminator)
		row->discriminator = cursor_uleb(&in);
	return opcode == DW_LNE_end_sequence ? STEP_END_OF_SEQUENCE : STEP_NOTHING;
}

ALWAYS_INLINE enum step run_standard(uint8_t opcode, struct cursor *in,
				     const struct line_header *header, struct line_row *row)
{
	switch (opcode) {
	case DW_LNS_copy:
		return STEP_ROW;
	case DW_LNS_advance_pc:
		row->address += cursor_uleb(in) * header->instruction_size;
		break;
	case DW_LNS_advance_line:
		row->line += cursor_leb128(in, true);
		break;
	case DW_LNS_set_file:
		row->file = cursor_uleb(in);
		break;
	case DW_LNS_set_column:
		row->column = cursor_uleb(in);
		break;
	case DW_LNS_const_add_pc:
		row->address += (uint64_t)((UINT8_MAX - header->opcode_base) / header->line_range) *
				header->instruction_size;
		break;
	case DW_LNS_fixed_advance_pc:
		row->address += cursor_u16(in);
		break;
	default:
		for (unsigned i = 0; i < header->operand_counts[opcode - 1]; i++)
			cursor_uleb(in);
	}
	return STEP_NOTHING;
}

/* Runs on from one row to the next, or to the end of the sequence or of the program. */
ALWAYS_INLINE enum step next_row(struct cursor *in, const struct line_header *header,
				 struct line_row *row)
{
	row->discriminator = 0;
	while (in->left) {
		const uint8_t opcode = cursor_u8(in);
		if (opcode >= header->opcode_base) {
			const unsigned adjusted = opcode - header->opcode_base;
			row->address += (uint64_t)(adjusted / header->line_range) *
					header->instruction_size;
			row->line += header->line_base + (int)(adjusted % header->line_range);
			return STEP_ROW;
		}
		const enum step step = opcode ? run_standard(opcode, in, header, row)
					      : run_extended(cursor_part(in, cursor_uleb(in)), row);
		if (step != STEP_NOTHING)
			return step;
	}
	return STEP_NOTHING;
}

static size_t sequence_start(const struct line_table *table, size_t sequence)
{
	return sequence ? table->sequence_ends.items[sequence - 1] : 0;
}

static void read_sequence(struct cursor *program, struct line_table *table)
{
	const size_t first = table->marks.count;
	const struct line_header header = table->header;
	struct cursor in = *program;
	struct line_row row = { .file = 1, .line = 1 };
	enum step step;
	for (size_t count = 0; (step = next_row(&in, &header, &row)) == STEP_ROW; count++)
		if (count % ROWS_PER_MARK == 0)
			vec_push(&table->marks, (struct line_mark){ row, in.left });
	*program = in;
	if (step != STEP_END_OF_SEQUENCE || table->marks.count == first ||
	    table->marks.items[first].row.address < header.sections->lowest_code) {
		table->marks.count = first;
		return;
	}
	ranges_add(&table->sequences, table->marks.items[first].row.address, row.address,
		   table->sequence_ends.count);
	vec_push(&table->sequence_ends, table->marks.count);
}

bool line_table_read(struct line_table *table, const struct line_sections *sections,
		     uint64_t offset, const char *compiled_in)
{
	if (!dwarf_image_load_unit(sections->image, DWARF_LINES, offset))
		return false;
	struct cursor in = sections->lines;
	cursor_take(&in, offset);
	uint64_t size = cursor_u32(&in);
	table->header = (struct line_header){ .sections = sections, .wide = size == UINT32_MAX };
	struct cursor unit = cursor_part(&in, table->header.wide ? cursor_u64(&in) : size);
	if (!read_header(&unit, &table->header, table, compiled_in))
		return false;
	table->program = unit;
	while (unit.left)
		read_sequence(&unit, table);
	ranges_sort(&table->sequences);
	return !unit.overran;
}

void line_table_release(struct line_table *table)
{
	vec_release(&table->folders);
	vec_release(&table->files);
	vec_release(&table->marks);
	vec_release(&table->sequence_ends);
	ranges_release(&table->sequences);
}

bool line_table_find(const struct line_table *table, uint64_t address, struct line_row *found)
{
	const struct range *sequence = ranges_first_covering(&table->sequences, address);
	if (!sequence)
		return false;
	size_t low = sequence_start(table, sequence->value);
	size_t high = table->sequence_ends.items[sequence->value];
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;
		if (table->marks.items[middle].row.address <= address)
			low = middle;
		else
			high = middle;
	}
	const struct line_mark *mark = &table->marks.items[low];
	struct cursor in = table->program;
	cursor_take(&in, in.left - mark->left);
	/* Of the rows for one address, the last is the one that describes its instruction. */
	struct line_row row = *found = mark->row;
	for (int i = 1; i < ROWS_PER_MARK && next_row(&in, &table->header, &row) == STEP_ROW &&
			row.address <= address;
	     i++)
		*found = row;
	return true;
}

/* An absolute part replaces what came before it. */
static void add_path_part(struct buffer *path, const char *part)
{
	if (!part || !*part)
		return;
	if (*part == '/')
		path->size = 0;
	else if (path->size && path->bytes[path->size - 1] != '/')
		buffer_add_char(path, '/');
	buffer_add_text(path, path->size && strncmp(part, "./", 2) == 0 ? part + 2 : part);
}

string_id line_table_path(struct line_table *table, uint64_t file, struct dictionary *dict)
{
	if (file >= table->files.count || !table->files.items[file].name)
		return 0;
	struct line_file *entry = &table->files.items[file];
	if (entry->path)
		return entry->path;
	AUTO_BUFFER path = { 0 };
	if (entry->folder && table->folders.count)
		add_path_part(&path, table->folders.items[0].name);
	if (entry->folder < table->folders.count)
		add_path_part(&path, table->folders.items[entry->folder].name);
	add_path_part(&path, entry->name);
	entry->path = dictionary_add_string(dict, buffer_text(&path));
	return entry->path;
}

const uint8_t *line_table_checksum(const struct line_table *table, string_id path)
{
	/* GNU as writes zeros for the files that have none, if any other has. */
	static const uint8_t NONE[16];
	if (!table->files.count || !table->files.items->md5)
		return NULL;
	vec_each(&table->files, file)
		if (file->path == path && memcmp(file->md5, NONE, sizeof(NONE)))
			return file->md5;
	return NULL;
}
