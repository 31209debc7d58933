/* Pairs the blocks of one function with those of its partner. */
#ifndef PD_BLOCKDIFF_PAIR_BLOCKS_H
#define PD_BLOCKDIFF_PAIR_BLOCKS_H
#include "cmd/pd-blockdiff/partners.h"

/* Sets `partner` and `match` both ways. */
void pair_blocks(struct partners *partners, const struct function *old, const struct function *new,
		 const struct dictionary *dict);

#endif
