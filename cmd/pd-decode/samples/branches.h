/* Reads a sample's branch stack, and remembers the jumps that were taken lately. */
#ifndef PD_DECODE_BRANCHES_H
#define PD_DECODE_BRANCHES_H
#include "cmd/pd-decode/file/sample_fields.h"
#include "cmd/pd-decode/state/frames.h"
#include "common/sample/sample.h"

/* A zeroed one is ready. */
struct branches {
	/* Private. */
	VEC(struct branch) list;
	struct jump_slot *cache;
	uint64_t kernel_version; /* these two are what the cache holds for */
	uint32_t frame_epoch;
};

/* Sets the sample's branches, which last until the next call. */
void branches_read(struct branches *branches, struct frames *frames, const struct space *space,
		   const struct sample_fields *fields, struct sample *sample);
void branches_release(struct branches *branches);

enum branch_word {
	WORD_FROM,
	WORD_TO,
	WORD_BITS,
};

static inline uint64_t branch_word(const uint8_t *entries, size_t entry, enum branch_word word,
				   bool big_endian)
{
	return word_at(entries + entry * BRANCH_ENTRY_SIZE, word, big_endian);
}

/* A branch does not say whether its ends are the kernel's or the user's. */
frame_id frame_of_branch_end(struct frames *frames, const struct space *space, uint64_t address);

#endif
