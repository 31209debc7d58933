#include "common/base/pool.h"

static uint32_t new_number(struct pool *pool, enum lifetime lifetime)
{
	if (lifetime == PASSING && pool->free_numbers.count)
		return pool->free_numbers.items[--pool->free_numbers.count];
	return pool->entries.count;
}

uint32_t pool_add(struct pool *pool, const void *bytes, size_t size, enum lifetime lifetime)
{
	const uint32_t copy = interner_add(&pool->copies[lifetime], bytes, size);
	if (likely(copy < pool->numbers[lifetime].count))
		return pool->numbers[lifetime].items[copy];

	const enum lifetime other = lifetime == LASTING ? PASSING : LASTING;
	const uint32_t other_copy = interner_find(&pool->copies[other], bytes, size);
	const bool is_new = other_copy == INTERNER_ABSENT;
	const uint32_t number =
		is_new ? new_number(pool, lifetime) : pool->numbers[other].items[other_copy];
	vec_push(&pool->numbers[lifetime], number);
	if (is_new || lifetime == LASTING) {
		*vec_at(&pool->entries, number) = pool->copies[lifetime].keys.items[copy];
		*vec_at(&pool->is_passing, number) = lifetime == PASSING;
	}
	return number;
}

void pool_keep(struct pool *pool, uint32_t number)
{
	const struct interned entry = pool->entries.items[number];
	if (pool_lifetime(pool, number) == PASSING)
		pool_add(pool, entry.bytes, entry.size, LASTING);
}

void pool_forget_passing(struct pool *pool)
{
	vec_each(&pool->numbers[PASSING], number) {
		if (pool_lifetime(pool, *number) == LASTING)
			continue;
		pool->entries.items[*number] = (struct interned){ "", 0 };
		vec_push(&pool->free_numbers, *number);
	}
	pool->numbers[PASSING].count = 0;
	interner_release(&pool->copies[PASSING]);
}

void pool_release(struct pool *pool)
{
	for (enum lifetime lifetime = LASTING; lifetime <= PASSING; lifetime++) {
		interner_release(&pool->copies[lifetime]);
		vec_release(&pool->numbers[lifetime]);
	}
	vec_release(&pool->entries);
	vec_release(&pool->is_passing);
	vec_release(&pool->free_numbers);
}
