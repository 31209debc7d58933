/* What is known about one address, whether a symbol table, DWARF or a JIT compiler told it. */
#ifndef PD_LOOKUP_RESULT_H
#define PD_LOOKUP_RESULT_H
#include "common/sample/dictionary.h"

typedef VEC(struct location) locations;

/* Reuse one, and release its levels at the end. */
struct lookup_result {
	locations levels; /* the function, then the calls inlined into it */
	/* Without levels; `start` is in the terms of the address asked about. */
	struct symbol symbol;
	uint64_t end; /* of the symbol, if it is an ELF file's */
	bool has_lines;
};

#endif
