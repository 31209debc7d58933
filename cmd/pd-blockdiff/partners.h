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

#endif
