#include "cmd/pd-decode/samples/branches.h"

#define CACHE_BITS 14
#define CACHE_SIZE (sizeof(struct jump_slot) << CACHE_BITS)

/* An entry's bit-fields, as a little-endian machine lays them out. */
enum branch_bits {
	BITS_FLAGS = 0, /* the first four are those of enum branch_flags */
	BITS_CYCLES = 4,
	BITS_TYPE = 20,
	BITS_END = 24,
};
#define JUMP_BITS (0xf << BITS_FLAGS | 0xf << BITS_TYPE)

struct jump_slot {
	uint64_t from, to;
	uint64_t key; /* the address space's version, above the entry's JUMP_BITS; never 0 */
	jump_id jump;
};

frame_id frame_of_branch_end(struct frames *frames, const struct space *space, uint64_t address)
{
	enum cpu_mode mode =
		kernel_maps_claims(frames->kernel, space, address) ? MODE_KERNEL : MODE_USER;
	const struct frame_context context = frames_context(frames, mode, space);
	return frames_get(frames, &context, address, false);
}

static uint64_t mirror_bits(uint64_t bits)
{
	uint64_t flags = 0;
	for (unsigned bit = BITS_FLAGS; bit < BITS_CYCLES; bit++)
		flags |= bit_field(bits, bit, 1, true) << bit;
	return flags | bit_field(bits, BITS_CYCLES, 16, true) << BITS_CYCLES |
	       bit_field(bits, BITS_TYPE, 4, true) << BITS_TYPE;
}

static __attribute__((noinline)) void fill_slot(struct jump_slot *slot, struct frames *frames,
						const struct space *space, uint64_t from,
						uint64_t to, uint64_t key)
{
	struct jump jump = { .flags = bit_field(key, BITS_FLAGS, 4, false),
			     .type = bit_field(key, BITS_TYPE, 4, false) };
	jump.from = frame_of_branch_end(frames, space, from);
	jump.to = frame_of_branch_end(frames, space, to);
	*slot = (struct jump_slot){ from, to, key,
				    dictionary_add_jump(frames->modules->dict, &jump) };
}

/* Inlined once for each byte order, so that the loop need not ask. */
__attribute__((always_inline)) static inline void
read_entries(struct branches *branches, struct frames *frames, const struct space *space,
	     const struct sample_fields *fields, bool big_endian)
{
	const uint64_t version = space_version(space) << BITS_END;
	struct jump_slot *cache = branches->cache;
	struct branch *branch = branches->list.items;
	const uint8_t *entry = fields->branches;
	for (const struct branch *end = branch + fields->branch_count; branch < end;
	     branch++, entry += BRANCH_ENTRY_SIZE) {
		const uint64_t from = branch_word(entry, 0, WORD_FROM, big_endian);
		const uint64_t to = branch_word(entry, 0, WORD_TO, big_endian);
		uint64_t bits = branch_word(entry, 0, WORD_BITS, big_endian);
		if (big_endian)
			bits = mirror_bits(bits);
		const uint64_t key = version | (bits & JUMP_BITS);
		const uint64_t hash = (from + key + (to << 16)) * 0x9e3779b97f4a7c15ULL;
		struct jump_slot *slot = &cache[hash >> (64 - CACHE_BITS)];
		if (unlikely(slot->from != from || slot->to != to || slot->key != key))
			fill_slot(slot, frames, space, from, to, key);
		branch->jump = slot->jump;
		branch->cycles = bit_field(bits, BITS_CYCLES, 16, false);
	}
}

static void refresh_cache(struct branches *branches, const struct frames *frames)
{
	const uint32_t frame_epoch = frames->modules->dict->frame_epoch;
	if (likely(branches->kernel_version == frames->kernel->version &&
		   branches->frame_epoch == frame_epoch))
		return;
	free(branches->cache);
	branches->cache = xcalloc(1, CACHE_SIZE);
	branches->kernel_version = frames->kernel->version;
	branches->frame_epoch = frame_epoch;
}

void branches_read(struct branches *branches, struct frames *frames, const struct space *space,
		   const struct sample_fields *fields, struct sample *sample)
{
	refresh_cache(branches, frames);
	vec_reserve(&branches->list, fields->branch_count);
	if (unlikely(fields->big_endian))
		read_entries(branches, frames, space, fields, true);
	else
		read_entries(branches, frames, space, fields, false);
	sample->branches = branches->list.items;
	sample->branch_count = fields->branch_count;
}

void branches_release(struct branches *branches)
{
	vec_release(&branches->list);
	free(branches->cache);
}
