/* Converts branches to and from the words of a binary stream, leaving jumps numbered as they are.
 * Along a pipeline they usually keep their numbers, and then this is all that a branch costs. */
#ifndef PD_SHORT_BRANCHES_H
#define PD_SHORT_BRANCHES_H
#include "common/stream/format.h"

/* Both are false if some jump is not one of 1 to `last_jump`. Packing also needs all to fit. */
bool short_branches_pack(const struct branch *restrict branches, size_t count, uint32_t last_jump,
			 uint32_t *restrict words);
bool short_branches_unpack(const uint8_t *restrict words, size_t count, uint32_t last_jump,
			   struct branch *restrict branches);

#endif
