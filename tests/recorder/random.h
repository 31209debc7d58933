/* Seeded random numbers (SplitMix64), the same on every machine. */
#ifndef PD_RECORDER_RANDOM_H
#define PD_RECORDER_RANDOM_H
#include "common/base/hash.h"

struct random {
	uint64_t state;
};

/* Each purpose has its own sequence, so that adding noise does not move the samples. */
enum random_purpose {
	RANDOM_JITTER = 1,
	RANDOM_NOISE
};

static inline struct random random_seeded(uint64_t seed, enum random_purpose purpose)
{
	return (struct random){ hash_pair(seed, purpose) };
}

/* From 0 to `most`, which is far below 2^64. */
static inline uint64_t random_up_to(struct random *random, uint64_t most)
{
	uint64_t value = random->state += 0x9e3779b97f4a7c15ULL;
	value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9ULL;
	value = (value ^ (value >> 27)) * 0x94d049bb133111ebULL;
	return (value ^ (value >> 31)) % (most + 1);
}

static inline uint64_t random_around(struct random *random, uint64_t middle, uint64_t spread)
{
	return middle - spread + random_up_to(random, 2 * spread);
}

#endif
