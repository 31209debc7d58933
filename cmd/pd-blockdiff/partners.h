/* Which function or block of OLD stands for which of NEW. Zeroed, none has a partner. */
#ifndef PD_BLOCKDIFF_PARTNERS_H
#define PD_BLOCKDIFF_PARTNERS_H
#include "common/profile/blocks.h"

enum match {
	MATCH_NONE,
	MATCH_ADDRESS,
	MATCH_SOURCE,
	MATCH_AMBIGUOUS
};

/* By the address of a function or block: (it, 0) is its partner's, and (it, 1) an enum match. */
struct partners {
	struct pairmap links;
};

/* One way only. A NULL partner undoes it. */
static inline void partners_link(struct partners *partners, const void *own, const void *partner,
				 enum match match)
{
	pairmap_put(&partners->links, (uintptr_t)own, 0, (uintptr_t)partner);
	pairmap_put(&partners->links, (uintptr_t)own, 1, match);
}

static inline const void *partner_of(const struct partners *partners, const void *own)
{
	return (const void *)(uintptr_t)pairmap_get(&partners->links, (uintptr_t)own, 0);
}

static inline enum match match_of(const struct partners *partners, const struct block *block)
{
	return pairmap_get(&partners->links, (uintptr_t)block, 1);
}

/* Finds each function of OLD that has blocks in NEW, though its binary was rebuilt or renamed. */
void pair_functions(struct partners *partners, struct block_profile *old, struct block_profile *new,
		    struct dictionary *dict);
/* Pairs the blocks of one function with those of its partner. */
void pair_blocks(struct partners *partners, const struct function *old, const struct function *new,
		 const struct dictionary *dict);

#endif
