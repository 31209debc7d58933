/* Hash tables. Zeroed ones are empty, and none is safe to share between threads. */
#ifndef PD_HASH_H
#define PD_HASH_H
#include "common/base/vec.h"

static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
	uint64_t mixed = (a ^ (b * 0xc2b2ae3d27d4eb4fULL)) * 0x9e3779b97f4a7c15ULL;
	mixed = (mixed ^ (mixed >> 32) ^ (b >> 32)) * 0xd6e8feb86659fd93ULL;
	return mixed ^ (mixed >> 32);
}

uint64_t hash_bytes(const void *bytes, size_t size);

/* Maps a pair of numbers to a number or a pointer. The value 0 means "absent". */
struct pairmap_slot {
	uint64_t a, b;
	uint64_t value;
};

struct pairmap {
	struct pairmap_slot *slots; /* may be scanned, from 0 to capacity, for nonzero values */
	size_t count, capacity;
};

static inline uint64_t pairmap_get(const struct pairmap *map, uint64_t a, uint64_t b)
{
	if (unlikely(!map->slots))
		return 0;
	for (size_t at = hash_pair(a, b);; at++) {
		const struct pairmap_slot *slot = &map->slots[at & (map->capacity - 1)];
		if (!slot->value || (slot->a == a && slot->b == b))
			return slot->value;
	}
}

/* Adds or replaces; a value of 0 removes. */
void pairmap_put(struct pairmap *map, uint64_t a, uint64_t b, uint64_t value);
/* Adds to the value, which is 0 if absent. */
void pairmap_add(struct pairmap *map, uint64_t a, uint64_t b, uint64_t amount);
/* Frees the slots and leaves the map empty. */
void pairmap_release(struct pairmap *map);

/* Numbers distinct keys 0, 1, 2, ... for a caller that keeps the keys in its own way. */
struct hash_index {
	uint64_t *slots; /* 32 bits of a key's hash above its number plus one, or 0 */
	size_t count, capacity;
};

typedef bool hash_index_match(const void *context, uint32_t number, const void *key);

void hash_index_grow(struct hash_index *index);
void hash_index_release(struct hash_index *index);

/* The key's slot, or else the empty one where it belongs. The index must have slots. */
static inline uint64_t *hash_index_probe(const struct hash_index *index, uint32_t hash,
					 hash_index_match *matches, const void *context,
					 const void *key)
{
	for (size_t at = hash;; at++) {
		uint64_t *slot = &index->slots[at & (index->capacity - 1)];
		if (!*slot || (*slot >> 32 == hash && matches(context, (uint32_t)*slot - 1, key)))
			return slot;
	}
}

/* The key's number. A new key gets the next one, and the caller is then to keep it. */
static inline uint32_t hash_index_add(struct hash_index *index, uint32_t hash,
				      hash_index_match *matches, const void *context,
				      const void *key)
{
	if (unlikely(index->count * 8 >= index->capacity * 5))
		hash_index_grow(index);
	uint64_t *slot = hash_index_probe(index, hash, matches, context, key);
	if (!*slot)
		*slot = (uint64_t)hash << 32 | ++index->count;
	return (uint32_t)*slot - 1;
}

/* Starts to fetch the memory that a search for this hash will need. */
static inline void hash_index_expect(const struct hash_index *index, uint32_t hash)
{
	if (index->slots)
		__builtin_prefetch(&index->slots[hash & (index->capacity - 1)]);
}

/* The likeliest number for this hash, to fetch its key early. The index must not be empty. */
static inline uint32_t hash_index_guess(const struct hash_index *index, uint32_t hash)
{
	const uint32_t number = index->slots[hash & (index->capacity - 1)];
	return number - (number > 0);
}

/* Numbers distinct byte strings 0, 1, 2, ... in the order first seen, and keeps a copy of each.
 * Copies never move, are aligned to 8 bytes and are followed by a zero byte.
 * A struct used as a key must have no padding, or be zeroed first. */
struct interned {
	const void *bytes;
	size_t size;
};

struct interner {
	VEC(struct interned) keys; /* by number; keys.count is the next number */
	size_t total_size;
	/* Private. */
	struct hash_index index;
	VEC(char *) chunks;
	char *room;
	size_t room_size;
};

#define INTERNER_ABSENT UINT32_MAX

uint32_t interner_add(struct interner *set, const void *bytes, size_t size);
uint32_t interner_find(const struct interner *set, const void *bytes, size_t size);
/* Frees everything and leaves the set empty. */
void interner_release(struct interner *set);

#endif
