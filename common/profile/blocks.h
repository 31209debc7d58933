/* A profile's basic blocks, by function. A block is the straight run from the target of one
 * recorded branch to the source of the next, and each time through it is a pass. Zeroed, there are
 * none. */
#ifndef PD_BLOCKS_H
#define PD_BLOCKS_H
#include "common/profile/cycle_stats.h"
#include "common/sample/sample.h"

struct block {
	frame_id start, end;
	frame_id target; /* of the closing branch; 0 if that has several */
	uint32_t function;
	struct cycle_stats stats;
	uint32_t start_offset, end_offset; /* in the function */
};

/* Runs on different machines meet in one function if they have the same build. */
struct function_key {
	event_id event;
	string_id dso, build; /* build: the build-id without padding, if there is one */
	string_id linkage_name, twin;
};

struct function {
	struct function_key key;
	string_id name; /* as shown */
	bool named;
	frame_id frame; /* any in it */
	uint64_t period; /* of the samples whose own address is in it */
	struct block *blocks; /* by end, then start */
	size_t block_count;
};

/* What became of an event's branch entries. */
struct branch_totals {
	uint64_t entries; /* each sample's oldest aside, since its block has no known start */
	uint64_t untimed, broken; /* left out: without a cycle count, or not the end of a block */
	uint64_t cycles; /* of the rest */
	bool more_than_calls;
};

static inline uint64_t branch_totals_passes(struct branch_totals totals)
{
	return totals.entries - totals.untimed - totals.broken;
}

struct block_profile {
	VEC(struct block) blocks;
	VEC(struct function) functions;
	VEC(struct branch_totals) totals; /* by event, of the runs that have ended */
	/* Private. */
	VEC(struct branch_totals) run_totals;
	uint64_t samples;
	struct recent_block *recent;
	struct pairmap by_frames, by_offsets, periods;
	struct interner function_keys;
};

/* Blocks of a sample that is not `wanted` count only in the totals. */
void block_profile_add(struct block_profile *profile, struct dictionary *dict,
		       const struct sample *sample, bool wanted);
/* After each input. Returns NULL, or if it could give no true blocks, why not: "has only calls...".
 */
const char *block_profile_end_run(struct block_profile *profile, const struct remarks *remarks);
/* After the last run: keeps the blocks of one event, and gives each function its own. */
void block_profile_finish(struct block_profile *profile, struct dictionary *dict, event_id event);
void block_profile_release(struct block_profile *profile);

static inline struct branch_totals block_profile_totals(const struct block_profile *profile,
							event_id event)
{
	return event < profile->totals.count ? profile->totals.items[event]
					     : (struct branch_totals){ 0 };
}

/* An interrupt or a filter can take branches out of a record, and leave ends that do not join. */
bool frames_make_block(const struct frame *start, const struct frame *end);

static inline bool frames_share_function(const struct frame *a, const struct frame *b)
{
	return a->module == b->module && !a->symbol.level_count == !b->symbol.level_count &&
	       (!a->symbol.level_count || a->symbol.start == b->symbol.start);
}

#endif
