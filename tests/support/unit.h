/* cmocka, beside our own fail(). */
#ifndef PD_TEST_UNIT_H
#define PD_TEST_UNIT_H
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include "common/base/hash.h"

/* Declares a test that needs no fixture. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* A seeded number below `bound`. */
static inline uint64_t draw(uint64_t *seed, uint64_t bound)
{
	return hash_pair(++*seed, 0x5eed) % bound;
}

#endif
