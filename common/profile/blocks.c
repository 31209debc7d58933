#include "common/profile/blocks.h"

#include <linux/perf_event.h>

#include "common/sample/keys.h"

/* In `by_frames`, where other values are a block's index + 1. */
#define NOT_A_BLOCK UINT32_MAX
#define RECENT_BITS 14

/* Without names, this is the only sign that two addresses are not in one function. */
#define LONGEST_UNNAMED_BLOCK 16384

/* A direct-mapped cache of blocks, by the jumps into and out of them. The probing of `by_frames`
 * defeats the branch predictor. */
struct recent_block {
	uint64_t jumps; /* never 0 */
	event_id event;
	uint32_t index;
};

static struct function_key key_of(struct dictionary *dict, event_id event, frame_id id)
{
	const struct frame frame = dict->frames.items[id];
	return (struct function_key){
		.event = event,
		.dso = dictionary_add_string(dict, module_name_across_runs(dict, frame.module)),
		.build = dictionary_build(dict, frame.module),
		.linkage_name = frame_location(&frame, 0).linkage_name
					?: dictionary_frame_name(dict, id, 0),
		.twin = frame.symbol.twin,
	};
}

static uint32_t function_of(struct block_profile *profile, struct dictionary *dict, event_id event,
			    frame_id frame)
{
	const struct function_key key = key_of(dict, event, frame);
	const uint32_t number = interner_add(&profile->function_keys, &key, sizeof(key));
	if (number == profile->functions.count)
		vec_push(&profile->functions,
			 (struct function){ .key = key,
					    .name = dictionary_frame_name(dict, frame, 0),
					    .named = dict->frames.items[frame].symbol.level_count,
					    .frame = frame });
	return number;
}

bool frames_make_block(const struct frame *start, const struct frame *end)
{
	if (((start->flags | end->flags) & FRAME_NO_OFFSET) || !frames_share_function(start, end) ||
	    start->offset > end->offset)
		return false;
	if (!start->symbol.level_count)
		return end->offset - start->offset <= LONGEST_UNNAMED_BLOCK;
	return start->symbol.start <= start->offset &&
	       end->offset - start->symbol.start <= UINT32_MAX;
}

/* The slow path, once for each pair of frames. Returns a value for `by_frames`. */
static uint32_t find_block(struct block_profile *profile, struct dictionary *dict, event_id event,
			   frame_id start_id, const struct jump *closing)
{
	const struct frame start = dict->frames.items[start_id];
	const struct frame end = dict->frames.items[closing->from];
	if (!frames_make_block(&start, &end))
		return NOT_A_BLOCK;
	const uint64_t origin = start.symbol.level_count ? start.symbol.start : start.offset;
	const struct block block = {
		.start = start_id,
		.end = closing->from,
		.target = closing->to,
		.function = function_of(profile, dict, event, start_id),
		.start_offset = start.offset - origin,
		.end_offset = end.offset - origin,
	};
	const uint64_t offsets = (uint64_t)block.start_offset << 32 | block.end_offset;
	uint64_t number = pairmap_get(&profile->by_offsets, offsets, block.function);
	if (!number) {
		vec_push(&profile->blocks, block);
		number = profile->blocks.count;
		pairmap_put(&profile->by_offsets, offsets, block.function, number);
	}
	return number;
}

/* Another run may have another number for the same place. */
static void notice_target(struct block *block, const struct dictionary *dict, frame_id target)
{
	if (block->target && block->target != target &&
	    dict->frames.items[block->target].offset != dict->frames.items[target].offset)
		block->target = 0;
}

static uint64_t jumps_around(const struct branch *closing)
{
	return (uint64_t)closing[1].jump << 32 | closing->jump;
}

static struct recent_block *recent_slot(struct recent_block *cache, uint64_t jumps)
{
	return &cache[jumps * 0x9e3779b97f4a7c15ULL >> (64 - RECENT_BITS)];
}

static uint32_t look_up_block(struct block_profile *profile, struct dictionary *dict,
			      event_id event, const struct branch *closing)
{
	const struct jump *leaving = &dict->jumps.items[closing->jump];
	const frame_id start = dict->jumps.items[closing[1].jump].to;
	const uint64_t ends = (uint64_t)start << 32 | leaving->from;
	uint32_t number = pairmap_get(&profile->by_frames, ends, event);
	if (!number) {
		number = find_block(profile, dict, event, start, leaving);
		pairmap_put(&profile->by_frames, ends, event, number);
	}
	if (number == NOT_A_BLOCK)
		return number;
	notice_target(&profile->blocks.items[number - 1], dict, leaving->to);
	const uint64_t jumps = jumps_around(closing);
	*recent_slot(profile->recent, jumps) = (struct recent_block){ jumps, event, number - 1 };
	return number;
}

static bool has_only_calls(const struct dictionary *dict, const struct sample *sample)
{
	for (uint32_t i = 0; i < sample->branch_count; i++) {
		const uint8_t type = dict->jumps.items[sample->branches[i].jump].type;
		if (type != PERF_BR_CALL && type != PERF_BR_IND_CALL)
			return false;
	}
	return true;
}

/* Counts passes from `closing` on, for as long as they are timed and their blocks are in the cache.
 * That is nearly all of the work, and it keeps to registers as a function of its own. */
static __attribute__((noinline)) const struct branch *
add_recent_passes(struct block_profile *profile, const struct sample *sample,
		  const struct branch *closing)
{
	const struct branch *oldest = sample->branches + sample->branch_count - 1;
	const uint64_t serial = profile->samples, weight = sample->count;
	const event_id event = sample->event;
	struct recent_block *cache = profile->recent;
	struct block *blocks = profile->blocks.items;
	uint64_t cycles = 0;
	for (; closing < oldest; closing++) {
		const uint64_t jumps = jumps_around(closing);
		const struct recent_block *recent = recent_slot(cache, jumps);
		if (unlikely(recent->jumps != jumps || recent->event != event || !closing->cycles))
			break;
		cycles += closing->cycles;
		cycle_stats_add(&blocks[recent->index].stats, serial, closing->cycles, weight);
	}
	profile->run_totals.items[event].cycles += weight * cycles;
	return closing;
}

static void add_any_pass(struct block_profile *profile, struct dictionary *dict,
			 const struct sample *sample, const struct branch *closing, bool wanted)
{
	struct branch_totals *totals = &profile->run_totals.items[sample->event];
	if (!closing->cycles) {
		totals->untimed += sample->count;
		return;
	}
	const uint32_t number = look_up_block(profile, dict, sample->event, closing);
	if (number == NOT_A_BLOCK) {
		totals->broken += sample->count;
		return;
	}
	totals->cycles += sample->count * closing->cycles;
	if (wanted)
		cycle_stats_add(&profile->blocks.items[number - 1].stats, profile->samples,
				closing->cycles, sample->count);
}

static void add_branches(struct block_profile *profile, struct dictionary *dict,
			 const struct sample *sample, bool wanted)
{
	struct branch_totals *totals = vec_at(&profile->run_totals, sample->event);
	totals->entries += sample->count * (sample->branch_count - 1);
	totals->more_than_calls = totals->more_than_calls || !has_only_calls(dict, sample);
	profile->samples++;
	const struct branch *oldest = sample->branches + sample->branch_count - 1;
	for (const struct branch *closing = sample->branches; closing < oldest; closing++) {
		if (wanted)
			closing = add_recent_passes(profile, sample, closing);
		if (closing < oldest)
			add_any_pass(profile, dict, sample, closing, wanted);
	}
}

void block_profile_add(struct block_profile *profile, struct dictionary *dict,
		       const struct sample *sample, bool wanted)
{
	if (wanted)
		pairmap_add(&profile->periods, sample->ip, sample->event, sample->period);
	if (!profile->recent)
		profile->recent = xcalloc(1 << RECENT_BITS, sizeof(*profile->recent));
	if (sample->branch_count >= 2)
		add_branches(profile, dict, sample, wanted);
}

/* In the order of how near an event comes to being of use. */
enum fitness {
	NO_BRANCHES,
	ONLY_SOME_KINDS,
	ONLY_CALLS,
	NO_CYCLES,
	NO_BLOCKS,
	FIT
};

static enum fitness fitness_of(const struct branch_totals *totals, uint64_t filter)
{
	if (!totals->entries)
		return filter & PERF_SAMPLE_BRANCH_CALL_STACK ? ONLY_CALLS : NO_BRANCHES;
	if (branch_filter_is_partial(filter))
		return filter & BRANCH_KINDS_BUT_CALLS ? ONLY_SOME_KINDS : ONLY_CALLS;
	if (totals->untimed == totals->entries)
		return NO_CYCLES;
	if (!filter && !totals->more_than_calls)
		return ONLY_CALLS;
	/* Where the filter is not known, this is the sign that there was one. */
	return branch_totals_passes(*totals) > (filter ? 0 : totals->broken) ? FIT : NO_BLOCKS;
}

const char *block_profile_end_run(struct block_profile *profile, const struct remarks *remarks)
{
	static const char *const complaints[] = {
		[NO_BRANCHES] = "has no branch records; record with",
		[ONLY_SOME_KINDS] =
			"has only some kinds of branch, which would give false blocks; record all with",
		[ONLY_CALLS] =
			"has only calls, which would give false blocks; record all branches with",
		[NO_CYCLES] =
			"has branches but no cycle counts; on a processor that has them, such as Intel's since Skylake, record with",
		[NO_BLOCKS] =
			"has branches that lack addresses or do not join into blocks; record all branches with",
	};
	const size_t filters = remarks->branch_filters.count;
	enum fitness best = NO_BRANCHES;
	for (event_id event = 0; event < profile->run_totals.count || event < filters; event++) {
		const struct branch_totals *run = vec_at(&profile->run_totals, event);
		const enum fitness fitness =
			fitness_of(run, event < filters ? remarks->branch_filters.items[event] : 0);
		best = fitness > best ? fitness : best;
		if (fitness != FIT)
			continue;
		struct branch_totals *totals = vec_at(&profile->totals, event);
		totals->entries += run->entries;
		totals->untimed += run->untimed;
		totals->broken += run->broken;
		totals->cycles += run->cycles;
	}
	profile->run_totals.count = 0;
	vec_each(&profile->blocks, block)
		cycle_stats_end_run(&block->stats);
	return best == FIT ? NULL : complaints[best];
}

static int compare_blocks(const void *left, const void *right, void *unused)
{
	const struct block *a = left, *b = right;
	(void)unused;
	if (a->function != b->function)
		return COMPARE(a->function, b->function);
	if (a->end_offset != b->end_offset)
		return COMPARE(a->end_offset, b->end_offset);
	return COMPARE(a->start_offset, b->start_offset);
}

static void charge_periods(struct block_profile *profile, struct dictionary *dict, event_id event)
{
	for (size_t i = 0; i < profile->periods.capacity; i++) {
		const struct pairmap_slot *slot = &profile->periods.slots[i];
		if (!slot->value || slot->b != event)
			continue;
		const struct function_key key = key_of(dict, event, slot->a);
		const uint32_t number = interner_find(&profile->function_keys, &key, sizeof(key));
		if (number != INTERNER_ABSENT)
			profile->functions.items[number].period += slot->value;
	}
}

void block_profile_finish(struct block_profile *profile, struct dictionary *dict, event_id event)
{
	size_t kept = 0;
	vec_each(&profile->blocks, block) {
		if (profile->functions.items[block->function].key.event == event &&
		    block->stats.total.passes)
			profile->blocks.items[kept++] = *block;
		else
			cycle_stats_release(&block->stats);
	}
	profile->blocks.count = kept;
	vec_sort(&profile->blocks, compare_blocks, NULL);
	vec_each(&profile->blocks, block) {
		struct function *function = &profile->functions.items[block->function];
		if (!function->block_count++)
			function->blocks = block;
	}
	charge_periods(profile, dict, event);
}

void block_profile_release(struct block_profile *profile)
{
	vec_each(&profile->blocks, block)
		cycle_stats_release(&block->stats);
	vec_release(&profile->blocks);
	vec_release(&profile->functions);
	vec_release(&profile->totals);
	vec_release(&profile->run_totals);
	free(profile->recent);
	pairmap_release(&profile->by_frames);
	pairmap_release(&profile->by_offsets);
	pairmap_release(&profile->periods);
	interner_release(&profile->function_keys);
}
