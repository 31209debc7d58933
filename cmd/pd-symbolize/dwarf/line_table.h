/* The line table of one compilation unit, in DWARF 2 to 5.
 * libdw merges a table's sequences into one sorted list. That mixes the rows of functions that the
 * linker discarded, which all start at address 0, into those of real code; so they are read here.
 */
#ifndef PD_LINE_TABLE_H
#define PD_LINE_TABLE_H
#include "common/base/ranges.h"
#include "common/binaries/dwarf_image.h"
#include "common/sample/dictionary.h"

/* This and its bytes must outlive the table. */
struct line_sections {
	struct cursor lines, strings, line_strings;
	uint64_t lowest_code; /* sequences that start below this were discarded */
	struct dwarf_image *image; /* loads the bytes; may be NULL */
};

struct line_row {
	uint64_t address;
	uint32_t file, line, column, discriminator;
};

/* Few rows are ever asked for, so only some are kept, to run the program on from. */
struct line_mark {
	struct line_row row;
	size_t left; /* of the program, after that row */
};

struct line_header {
	const struct line_sections *sections;
	bool wide; /* offsets take 64 bits */
	uint16_t version;
	uint8_t instruction_size;
	int8_t line_base;
	uint8_t line_range, opcode_base;
	const uint8_t *operand_counts;
};

struct line_file {
	const char *name; /* NULL if it could not be read */
	uint64_t folder;
	const uint8_t *md5; /* or NULL */
	string_id path; /* 0 until it is asked for */
};

/* A zeroed table is empty. */
struct line_table {
	VEC(struct line_file) folders, files;
	struct line_header header;
	struct cursor program;
	VEC(struct line_mark) marks;
	VEC(size_t) sequence_ends; /* indexes in marks */
	struct ranges sequences;
};

/* `compiled_in` is the unit's folder, or NULL. False if the table is damaged; whole sequences
 * before the damage are kept. */
bool line_table_read(struct line_table *table, const struct line_sections *sections,
		     uint64_t offset, const char *compiled_in);
void line_table_release(struct line_table *table);

bool line_table_find(const struct line_table *table, uint64_t address, struct line_row *found);
/* 0 if the table has no such file. */
string_id line_table_path(struct line_table *table, uint64_t file, struct dictionary *dict);
/* The MD5 of a file that line_table_path() has given; NULL if the compiler left none. */
const uint8_t *line_table_checksum(const struct line_table *table, string_id path);

#endif
