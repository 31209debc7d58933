/* Finds each function of OLD in NEW, though its binary was rebuilt or renamed. */
#ifndef PD_BLOCKDIFF_PAIR_FUNCTIONS_H
#define PD_BLOCKDIFF_PAIR_FUNCTIONS_H
#include "cmd/pd-blockdiff/partners.h"

/* Sets `partner` both ways, on functions that have blocks. */
void pair_functions(struct partners *partners, struct block_profile *old, struct block_profile *new,
		    struct dictionary *dict);

#endif
