/* Growable arrays. A zeroed VEC is empty; growing one moves its items.
 * The macros evaluate the vector more than once. */
#ifndef PD_VEC_H
#define PD_VEC_H
#include <string.h>

#include "common/base/alloc.h"

#define VEC(type)                                                                                  \
	struct {                                                                                   \
		__typeof__(type) *items;                                                           \
		size_t count, capacity;                                                            \
	}

void *vec_regrow(void *items, size_t *capacity, size_t wanted, size_t item_size)
	__attribute__((returns_nonnull));

#define vec_item_size(vec) sizeof(__typeof__((vec)->items[0]))

/* Makes room for `wanted` items in all. */
#define vec_reserve(vec, wanted)                                                                   \
	({                                                                                         \
		const size_t wanted_ = (wanted);                                                   \
		if (unlikely(wanted_ > (vec)->capacity || !(vec)->items))                          \
			(vec)->items = vec_regrow((vec)->items, &(vec)->capacity, wanted_,         \
						  vec_item_size(vec));                             \
	})

#define vec_push(vec, ...)                                                                         \
	({                                                                                         \
		__typeof__((vec)->items[0]) pushed_ = __VA_ARGS__;                                 \
		vec_reserve(vec, (vec)->count + 1);                                                \
		(vec)->items[(vec)->count++] = pushed_;                                            \
	})

/* Points at item `index`, first extending the vector with zeroed items if it is too short.
 * This makes a vector a map from dense numbers. */
#define vec_at(vec, index)                                                                         \
	({                                                                                         \
		const size_t index_ = (index);                                                     \
		if (unlikely(index_ >= (vec)->count)) {                                            \
			vec_reserve(vec, index_ + 1);                                              \
			memset((vec)->items + (vec)->count, 0,                                     \
			       (index_ + 1 - (vec)->count) * vec_item_size(vec));                  \
			(vec)->count = index_ + 1;                                                 \
		}                                                                                  \
		&(vec)->items[index_];                                                             \
	})

#define vec_each(vec, item)                                                                        \
	for (__typeof__((vec)->items[0]) *(item) = (vec)->items;                                   \
	     (item) && (item) != (vec)->items + (vec)->count; (item)++)

/* `compare` is a qsort_r() comparison. */
#define vec_sort(vec, compare, context)                                                            \
	((vec)->count > 1                                                                          \
		 ? qsort_r((vec)->items, (vec)->count, vec_item_size(vec), compare, context)       \
		 : (void)0)

/* Reverses any array. Unlike the others here, this takes the items and their count. */
#define array_reverse(items, count)                                                                \
	({                                                                                         \
		__auto_type items_ = (items);                                                      \
		for (size_t low_ = 0, high_ = (count); low_ + 1 < high_; low_++, high_--)          \
			SWAP(items_[low_], items_[high_ - 1]);                                     \
	})

#define vec_release(vec) (free((vec)->items), memset((vec), 0, sizeof(*(vec))))

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
