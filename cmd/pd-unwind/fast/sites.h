/* The fast engine's cache. A site is an address in a module, with its frame and its strategy. It
 * holds for every process that maps the module, wherever it does, so nothing is flushed on exec or
 * mmap.
 */
#ifndef PD_UNWIND_SITES_H
#define PD_UNWIND_SITES_H
#include "cmd/pd-unwind/engine/engine.h"
#include "cmd/pd-unwind/fast/strategy.h"

/* Nearly every strategy comes down to one of the first three. */
enum shortcut {
	SHORTCUT_FROM_SP,
	SHORTCUT_FROM_FP,
	SHORTCUT_OUTERMOST,
	SHORTCUT_NONE,
};

struct site {
	uint64_t offset;
	uint64_t tag; /* the rest of the code point; 0 in an empty slot */
	frame_id frame;
	uint32_t strategy : 30;
	uint32_t shortcut : 2; /* enum shortcut */
	int32_t cfa_offset;
	int16_t return_offset, fp_offset; /* below the CFA; fp_offset is 0 if fp is unchanged */
};

struct sites {
	struct site *slots;
	size_t mask;
	uint64_t misses;
	/* Private. */
	struct engine_setup setup;
	size_t count;
	uint32_t frame_epoch;
	struct strategy_store store;
	struct interner strategies;
	struct site uncached;
};

void sites_init(struct sites *sites, const struct engine_setup *setup);
void sites_release(struct sites *sites);

/* Call between samples. It may drop every site and strategy, to follow the dictionary or to keep
 * memory bounded. */
void sites_tidy(struct sites *sites);

const struct site *sites_add(struct sites *sites, const struct code_point *point);

static inline uint64_t site_tag(const struct code_point *point)
{
	return (uint64_t)point->module << 8 | point->machine->arch << 2 | point->arrival;
}

static inline size_t site_hash(uint64_t offset, uint64_t tag)
{
	return (offset + (tag << 20)) * 0x9e3779b97f4a7c15ULL >> 40;
}

/* Borrowed until the next call. */
static inline const struct site *sites_find(struct sites *sites, const struct code_point *point)
{
	const uint64_t tag = site_tag(point);
	for (size_t at = site_hash(point->offset, tag);; at++) {
		const struct site *site = &sites->slots[at & sites->mask];
		if (likely(site->offset == point->offset && site->tag == tag))
			return site;
		if (!site->tag) {
			const struct code_point copy = *point; /* lets *point stay in registers */
			return sites_add(sites, &copy);
		}
	}
}

static inline const struct strategy *sites_strategy(const struct sites *sites, uint32_t strategy)
{
	return sites->strategies.keys.items[strategy].bytes;
}

/* For a return address as it was saved, which may be signed or have a mode bit. */
static inline struct code_point return_point(const struct snapshot *snapshot,
					     const struct mapping *map, uint64_t saved)
{
	return (struct code_point){
		.machine = snapshot->machine,
		.module = map->module,
		.arrival = ARRIVAL_RETURN + (saved & snapshot->machine->mode_bit),
		.offset = (saved & snapshot->address_mask) - map->start + map->offset,
	};
}

#endif
