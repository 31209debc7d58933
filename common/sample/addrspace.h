/* The address space of a process, as the recording describes it.
 * A new mapping replaces whatever it overlaps, as mmap(MAP_FIXED) does.
 * Processes share one space after a fork, until either of them maps something. */
#ifndef PD_ADDRSPACE_H
#define PD_ADDRSPACE_H
#include "common/sample/dictionary.h"

/* Address A in [start, end) is offset A - start + offset in the module. */
struct mapping {
	uint64_t start, end;
	uint64_t offset;
	module_id module;
	bool executable;
};

struct addrspace;

/* The caller owns one reference to the result of each of these. */
struct addrspace *addrspace_new(struct dictionary *dict);
struct addrspace *addrspace_share(struct addrspace *space);
void addrspace_free(struct addrspace *space);
DEFINE_AUTO(addrspace)

/* Takes logarithmic time, after replacing *space with a copy if it is shared.
 * An empty range does nothing. */
void addrspace_map(struct addrspace **space, const struct mapping *map);

/* Borrowed until the next addrspace_map(). NULL if the address is unmapped. */
const struct mapping *addrspace_find(const struct addrspace *space, uint64_t address);
/* The lowest mapping that ends after `address`, or NULL: pass 0, then each one's end. */
const struct mapping *addrspace_next(const struct addrspace *space, uint64_t address);

/* Names this space as it is now. No other space or state has the same version, so a cache keyed by
 * it never needs flushing. Never 0. */
uint64_t addrspace_version(const struct addrspace *space);

/* Mappings that, applied in order, build the space. While `id` stays the same the list only grows,
 * so a writer sends just its new end. */
struct addrspace_journal {
	uint64_t id;
	const struct mapping *maps;
	size_t count;
};

struct addrspace_journal addrspace_journal(const struct addrspace *space);

#endif
