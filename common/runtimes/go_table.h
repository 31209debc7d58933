/* The table by which a Go program finds its own stacks, .gopclntab. Stripping leaves it, and it has
 * every Go function's name, frame size, lines and inlined calls. Addresses are the ELF file's. */
#ifndef PD_GO_TABLE_H
#define PD_GO_TABLE_H
#include "common/binaries/elf_file.h"

struct go_table;

/* Borrows the file. NULL if it has no such table, or one of a layout that we do not know. */
struct go_table *go_table_open(Elf *elf);
void go_table_free(struct go_table *table);

/* False for Go before 1.16, and where the trees of calls were not found. */
bool go_table_has_inlining(const struct go_table *table);

enum go_function_flags {
	GO_IS_OUTERMOST = 1 << 0,
	GO_WRITES_SP = 1 << 1,
};

struct go_function {
	const char *name;
	uint64_t start, end; /* the end is where the next one starts */
	uint32_t declaration_line; /* 0 before Go 1.20 */
	uint8_t flags; /* enum go_function_flags; none before Go 1.17 */
	/* Private: where its tables are. */
	uint32_t sizes, files, lines, calls, unit;
	uint64_t tree;
};

/* False if the address is in no Go function. */
bool go_table_find(const struct go_table *table, uint64_t address, struct go_function *out);
/* Where the function's code ends, before any padding. */
uint64_t go_code_end(const struct go_table *table, const struct go_function *function);
/* How far the stack pointer has fallen since the function's entry; negative if that is unknown. */
int32_t go_frame_size(const struct go_table *table, const struct go_function *function,
		      uint64_t address);

struct go_place {
	const char *function, *file; /* the file may be NULL */
	uint32_t line, declaration_line;
	bool is_inlined;
	uint64_t call; /* if so, an address whose place is that of the call */
};

/* The innermost function at an address, and the line in it. The function is NULL on damage. */
struct go_place go_place_at(const struct go_table *table, const struct go_function *function,
			    uint64_t address);

#endif
