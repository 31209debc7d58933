/* Numbers distinct byte strings, as an interner does, but can forget some of them.
 *
 * An entry is lasting or passing. Adding a passing one again as lasting keeps it, under the same
 * number. The numbers of forgotten entries go only to other passing ones, so whatever is cached by
 * the number of a lasting entry stays right. A zeroed pool is empty. */
#ifndef PD_POOL_H
#define PD_POOL_H
#include "common/base/hash.h"

enum lifetime {
	LASTING,
	PASSING,
};

struct pool {
	VEC(struct interned) entries; /* by number; a forgotten one is "" */
	/* Private, and by lifetime. */
	struct interner copies[2];
	VEC(uint32_t) numbers[2]; /* of the copies */
	VEC(bool) is_passing; /* by number */
	VEC(uint32_t) free_numbers;
};

uint32_t pool_add(struct pool *pool, const void *bytes, size_t size, enum lifetime lifetime);
/* Makes an entry last. */
void pool_keep(struct pool *pool, uint32_t number);
void pool_forget_passing(struct pool *pool);
void pool_release(struct pool *pool);

static inline enum lifetime pool_lifetime(const struct pool *pool, uint32_t number)
{
	return pool->is_passing.items[number] ? PASSING : LASTING;
}

/* About how many bytes pool_forget_passing() would free. */
static inline size_t pool_passing_size(const struct pool *pool)
{
	const size_t bookkeeping = 64;
	return pool->copies[PASSING].total_size + bookkeeping * pool->numbers[PASSING].count;
}

#endif
