/* Finds the two structures in a Go program from which all else is reached: the table of functions,
 * and the runtime's description of the module, which points to that. */
#ifndef PD_GO_MODULE_H
#define PD_GO_MODULE_H
#include "common/binaries/elf_file.h"

/* The versions that changed the table's layout. */
enum go_layout {
	GO_UNKNOWN,
	GO_1_2,
	GO_1_16,
	GO_1_18,
	GO_1_20,
};

#define GO_MODULE_WORDS 48

/* Of the table that the cursor starts with. */
enum go_layout go_layout_of(struct cursor table);
bool go_is_program(Elf *elf);
/* `is_sure` if the file says that this is its table. */
typedef bool go_table_taker(void *context, uint64_t address, bool is_sure);
/* Offers each address at which a table may start, until it is accepted. */
bool go_find_table(Elf *elf, go_table_taker *accept, void *context);
/* Reads the first words of the description that starts with these two. */
bool go_find_module(Elf *elf, const uint64_t start[2], uint64_t words[GO_MODULE_WORDS]);

#endif
