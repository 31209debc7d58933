/* Where an ARM or AArch64 file changes between instruction sets, and to data. */
#ifndef PD_SET_MARKS_H
#define PD_SET_MARKS_H
#include <libelf.h>

#include "cmd/pd-symbolize/code/decoded_insn.h"

struct set_mark {
	uint64_t address;
	enum instruction_set set;
	bool is_explicit; /* a mapping symbol, and not only a function's address */
};

/* By address. */
typedef VEC(struct set_mark) set_marks;

/* `full` has the .symtab, or is NULL. Other machines have no marks. */
void set_marks_read(set_marks *marks, uint16_t machine, Elf *full, Elf *ran);

#endif
