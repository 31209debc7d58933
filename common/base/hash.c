#include "common/base/hash.h"

#define FIRST_CAPACITY 64
#define SMALLEST_CHUNK ((size_t)4 << 10)
#define LARGEST_CHUNK ((size_t)1 << 20)

static inline uint64_t load64(const uint8_t *bytes)
{
	uint64_t word;
	memcpy(&word, bytes, sizeof(word));
	return word;
}

static inline uint64_t absorb(uint64_t state, uint64_t word)
{
	state = (state ^ word) * 0x9fb21c651e98df25ULL;
	return state ^ (state >> 29);
}

uint64_t hash_bytes(const void *bytes, size_t size)
{
	const uint8_t *at = bytes;
	/* Two lanes, so that their multiplications overlap. */
	uint64_t a = size, b = 0x2545f4914f6cdd1dULL;
	if (size < 8) {
		for (size_t i = 0; i < size; i++)
			a = a << 8 | at[i];
		return hash_pair(a, b);
	}
	const uint8_t *last_word = at + size - 8;
	for (; size > 16; at += 16, size -= 16) {
		a = absorb(a, load64(at));
		b = absorb(b, load64(at + 8));
	}
	if (size > 8)
		a = absorb(a, load64(at));
	return hash_pair(a, absorb(b, load64(last_word)));
}

static size_t pairmap_probe(const struct pairmap *map, uint64_t a, uint64_t b)
{
	size_t mask = map->capacity - 1, at = hash_pair(a, b) & mask;
	while (map->slots[at].value && (map->slots[at].a != a || map->slots[at].b != b))
		at = (at + 1) & mask;
	return at;
}

static void pairmap_grow(struct pairmap *map)
{
	struct pairmap old = *map;
	map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
	map->slots = xcalloc(map->capacity, sizeof(*map->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].value)
			map->slots[pairmap_probe(map, old.slots[i].a, old.slots[i].b)] =
				old.slots[i];
	free(old.slots);
}

/* Closes the gap, so that no later entry is cut off from its home slot. */
static void pairmap_remove(struct pairmap *map, size_t gap)
{
	size_t mask = map->capacity - 1;
	for (size_t at = (gap + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
		size_t home = hash_pair(map->slots[at].a, map->slots[at].b);
		if (((at - home) & mask) >= ((at - gap) & mask)) {
			map->slots[gap] = map->slots[at];
			gap = at;
		}
	}
	map->slots[gap].value = 0;
	map->count--;
}

void pairmap_put(struct pairmap *map, uint64_t a, uint64_t b, uint64_t value)
{
	if (map->count * 8 >= map->capacity * 5)
		pairmap_grow(map);
	size_t at = pairmap_probe(map, a, b);
	if (value) {
		map->count += !map->slots[at].value;
		map->slots[at] = (struct pairmap_slot){ a, b, value };
	} else if (map->slots[at].value) {
		pairmap_remove(map, at);
	}
}

void pairmap_add(struct pairmap *map, uint64_t a, uint64_t b, uint64_t amount)
{
	if (!map->capacity)
		pairmap_grow(map);
	uint64_t *value = &map->slots[pairmap_probe(map, a, b)].value;
	if (*value && *value + amount)
		*value += amount;
	else
		pairmap_put(map, a, b, *value + amount);
}

void pairmap_release(struct pairmap *map)
{
	free(map->slots);
	*map = (struct pairmap){ 0 };
}

/* A slot holds 32 bits of a key's hash above its number plus one, or is 0. */
static inline uint64_t *interner_probe(const struct interner *set, uint32_t hash, const void *bytes,
				       size_t size)
{
	for (size_t at = hash;; at++) {
		uint64_t *slot = &set->slots[at & (set->capacity - 1)];
		if (!*slot)
			return slot;
		if (*slot >> 32 != hash)
			continue;
		const struct interned *key = &set->keys.items[(uint32_t)*slot - 1];
		if (key->size == size && (!size || !memcmp(key->bytes, bytes, size)))
			return slot;
	}
}

static void interner_grow(struct interner *set)
{
	size_t capacity = set->capacity ? set->capacity * 2 : FIRST_CAPACITY;
	uint64_t *slots = xcalloc(capacity, sizeof(*slots));
	for (size_t i = 0; i < set->capacity; i++) {
		if (!set->slots[i])
			continue;
		size_t at = set->slots[i] >> 32;
		while (slots[at & (capacity - 1)])
			at++;
		slots[at & (capacity - 1)] = set->slots[i];
	}
	free(set->slots);
	set->slots = slots;
	set->capacity = capacity;
}

static const void *interner_copy(struct interner *set, const void *bytes, size_t size)
{
	size_t padded = (size + 8) & ~(size_t)7;
	if (padded > set->room_size) {
		size_t chunk = SMALLEST_CHUNK + set->total_size;
		chunk = chunk < LARGEST_CHUNK ? chunk : LARGEST_CHUNK;
		set->room_size = chunk > padded ? chunk : padded;
		set->room = xmalloc(set->room_size);
		vec_push(&set->chunks, set->room);
	}
	char *copy = set->room;
	if (size)
		memcpy(copy, bytes, size);
	copy[size] = '\0';
	set->room += padded;
	set->room_size -= padded;
	set->total_size += padded;
	return copy;
}

uint32_t interner_add(struct interner *set, const void *bytes, size_t size)
{
	if (unlikely(set->keys.count * 2 >= set->capacity))
		interner_grow(set);
	uint32_t hash = hash_bytes(bytes, size);
	uint64_t *slot = interner_probe(set, hash, bytes, size);
	if (!*slot) {
		vec_push(&set->keys, (struct interned){ interner_copy(set, bytes, size), size });
		*slot = (uint64_t)hash << 32 | set->keys.count;
	}
	return (uint32_t)*slot - 1;
}

uint32_t interner_find(const struct interner *set, const void *bytes, size_t size)
{
	if (!set->slots)
		return INTERNER_ABSENT;
	return (uint32_t)*interner_probe(set, hash_bytes(bytes, size), bytes, size) - 1;
}

void interner_release(struct interner *set)
{
	vec_each(&set->chunks, chunk)
		free(*chunk);
	vec_release(&set->chunks);
	vec_release(&set->keys);
	free(set->slots);
	*set = (struct interner){ 0 };
}
