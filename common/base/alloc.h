/* Memory and ownership. Allocation failure exits, so none of these returns NULL. */
#ifndef PD_ALLOC_H
#define PD_ALLOC_H
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Says so, and exits. For the allocations of libraries. */
void out_of_memory(void) __attribute__((noreturn));

void *xmalloc(size_t size) __attribute__((malloc, returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *xreallocarray(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
void *xmemdup(const void *bytes, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xstrndup(const char *text, size_t most) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0);

/* `AUTO(x) *p = ...` declares a struct x pointer that x_free() releases at the end of the scope.
 * A header enables that with DEFINE_AUTO(x). Every x_free() accepts NULL. */
#define AUTO(type) __attribute__((cleanup(type##_free_at))) struct type
#define DEFINE_AUTO(type)                                                                          \
	static inline void type##_free_at(struct type **pointer)                                   \
	{                                                                                          \
		type##_free(*pointer);                                                             \
	}

/* The same for plain memory: `AUTO_FREE char *path = xasprintf(...)`. */
#define AUTO_FREE __attribute__((cleanup(free_at)))
static inline void free_at(void *pointer)
{
	free(*(void **)pointer);
}

/* Evaluates each of them twice. */
#define SWAP(a, b)                                                                                 \
	({                                                                                         \
		__auto_type swapped_ = (a);                                                        \
		(a) = (b);                                                                         \
		(b) = swapped_;                                                                    \
	})

/* Moves a pointer out of an AUTO variable. */
#define TAKE(pointer)                                                                              \
	({                                                                                         \
		__auto_type taken_ = (pointer);                                                    \
		(pointer) = NULL;                                                                  \
		taken_;                                                                            \
	})

#endif
