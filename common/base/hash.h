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
	uint64_t *slots;
	size_t capacity;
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
