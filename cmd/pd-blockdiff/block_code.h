/* For --annotate: the columns that hold each block's old and new instructions. */
#ifndef PD_BLOCKDIFF_BLOCK_CODE_H
#define PD_BLOCKDIFF_BLOCK_CODE_H
#include "cmd/pd-blockdiff/block_rows.h"

struct block_code;

/* Adds the columns to the comparison's table. NULL, and an error, if a side has no code at all. */
struct block_code *block_code_new(struct comparison *comparison, struct error *err);
void block_code_free(struct block_code *code);
DEFINE_AUTO(block_code)

bool block_code_add_cells(struct block_code *code, const struct block_row *row, struct error *err);
/* After the last row: says which functions lack their instructions, and why. */
void block_code_add_notes(struct block_code *code);

#endif
