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

void hash_index_grow(struct hash_index *index)
{
	size_t capacity = index->capacity ? index->capacity * 2 : FIRST_CAPACITY;
	uint64_t *slots = xcalloc(capacity, sizeof(*slots));
	for (size_t i = 0; i < index->capacity; i++) {
		if (!index->slots[i])
			continue;
		size_t at = index->slots[i] >> 32;
		while (slots[at & (capacity - 1)])
			at++;
		slots[at & (capacity - 1)] = index->slots[i];
	}
	free(index->slots);
	index->slots = slots;
	index->capacity = capacity;
}

void hash_index_release(struct hash_index *index)
{
	free(index->slots);
	*index = (struct hash_index){ 0 };
}

static inline bool is_same_key(const void *context, uint32_t number, const void *key)
{
	const struct interner *set = context;
	const struct interned *a = &set->keys.items[number], *b = key;
	return a->size == b->size && (!a->size || !memcmp(a->bytes, b->bytes, a->size));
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
	const uint32_t number = hash_index_add(&set->index, hash_bytes(bytes, size), is_same_key,
					       set, &(struct interned){ bytes, size });
	if (number == set->keys.count)
		vec_push(&set->keys, (struct interned){ interner_copy(set, bytes, size), size });
	return number;
}

uint32_t interner_find(const struct interner *set, const void *bytes, size_t size)
{
	if (!set->keys.count)
		return INTERNER_ABSENT;
	const uint64_t *slot = hash_index_probe(&set->index, hash_bytes(bytes, size), is_same_key,
						set, &(struct interned){ bytes, size });
	return (uint32_t)*slot - 1;
}

void interner_release(struct interner *set)
{
	vec_each(&set->chunks, chunk)
		free(*chunk);
	vec_release(&set->chunks);
	vec_release(&set->keys);
	hash_index_release(&set->index);
	*set = (struct interner){ 0 };
}
