#include "common/stream/short_branches.h"

#include <endian.h>

#define MOST_JUMP (UINT32_MAX >> SHORT_CYCLES_BITS)
#define MOST_SHORT_CYCLES ((1U << SHORT_CYCLES_BITS) - 1)
/* At -O2, gcc vectorizes only a loop that it knows to leave no remainder. */
#define GROUP 4

static inline uint32_t is_beyond(uint32_t jump, uint32_t last_jump)
{
	return jump - 1 >= last_jump;
}

static inline uint32_t pack_run(const struct branch *restrict branches, size_t count,
				uint32_t last_jump, uint32_t *restrict words)
{
	uint32_t unfit = 0;
	for (size_t i = 0; i < count; i++) {
		const uint32_t jump = branches[i].jump, cycles = branches[i].cycles;
		words[i] = htole32(jump << SHORT_CYCLES_BITS | cycles);
		unfit |= is_beyond(jump, last_jump) | cycles >> SHORT_CYCLES_BITS;
	}
	return unfit;
}

bool short_branches_pack(const struct branch *restrict branches, size_t count, uint32_t last_jump,
			 uint32_t *restrict words)
{
	const size_t even = count / GROUP * GROUP;
	last_jump = last_jump < MOST_JUMP ? last_jump : MOST_JUMP;
	return !(pack_run(branches, even, last_jump, words) |
		 pack_run(branches + even, count - even, last_jump, words + even));
}

static inline uint32_t unpack_run(const uint8_t *restrict words, size_t count, uint32_t last_jump,
				  struct branch *restrict branches)
{
	uint32_t unknown = 0;
	for (size_t i = 0; i < count; i++) {
		uint32_t word;
		memcpy(&word, words + i * SHORT_BRANCH_SIZE, sizeof(word));
		word = le32toh(word);
		branches[i].jump = word >> SHORT_CYCLES_BITS;
		branches[i].cycles = word & MOST_SHORT_CYCLES;
		unknown |= is_beyond(word >> SHORT_CYCLES_BITS, last_jump);
	}
	return unknown;
}

bool short_branches_unpack(const uint8_t *restrict words, size_t count, uint32_t last_jump,
			   struct branch *restrict branches)
{
	const size_t even = count / GROUP * GROUP;
	return !(unpack_run(words, even, last_jump, branches) |
		 unpack_run(words + even * SHORT_BRANCH_SIZE, count - even, last_jump,
			    branches + even));
}
