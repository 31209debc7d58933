/* What a profile says of each function's code: the addresses that samples hit, the branches taken,
 * and the straight runs between one branch and the next. With the function's listing, that becomes
 * a count for each instruction.
 *
 * Counts are of what the records hold, times each sample's count. They are in proportion to what
 * ran, and are not scaled up to it. */
#ifndef PD_CODE_PROFILE_H
#define PD_CODE_PROFILE_H
#include "common/profile/profile.h"
#include "common/sample/listing_store.h"

/* Offsets count from the start of the function. In the three lists of a function, one place may
 * have several entries, which add up, and the order means nothing. */
struct code_hit {
	uint64_t offset;
	struct total total;
	bool is_call; /* the offset is of its last byte: --hide has moved the samples here */
};

struct code_edge {
	struct jump jump; /* its flags say whether all of these were mispredicted */
	uint64_t count;
};

struct code_run {
	uint64_t start, end; /* the end is the offset of the closing branch */
	uint64_t count;
	uint64_t timed, cycles; /* how many of them have a cycle count, and the sum of those */
};

/* One function of one build, for one event. Frames without a name have one for each module. */
struct code_function {
	event_id event;
	frame_id frame; /* any in it */
	struct total self; /* of the hits */
	uint64_t branches; /* of the edges */
	uint64_t entries; /* branches to its first instruction */
	VEC(struct code_hit) hits;
	VEC(struct code_edge) edges; /* that start in it */
	VEC(struct code_edge) arrivals; /* that end in it */
	VEC(struct code_run) runs;
};

/* What became of an event's branch records. */
struct run_totals {
	uint64_t branches;
	uint64_t runs, broken; /* broken: the ends are not in one function, or not in order */
	uint64_t
		filtered; /* samples whose records hold only some kinds of branch, and are unused */
};

struct code_profile {
	/* After code_profile_finish(). The hottest come first, by period, and then by branches. */
	VEC(struct code_function) functions;
	VEC(struct run_totals) totals; /* by event */
	/* Private. */
	struct profile *profile;
	struct code_counts *counts;
};

/* Borrows the profile. */
struct code_profile *code_profile_new(struct profile *profile);
void code_profile_free(struct code_profile *code);
DEFINE_AUTO(code_profile)

/* Give it samples wherever their own address is, since their branches may be anywhere, and apply
 * profile_shows() to the functions afterwards. */
void code_profile_add(struct code_profile *code, const struct sample *sample);
void code_profile_finish(struct code_profile *code);

static inline struct run_totals code_profile_totals(const struct code_profile *code, event_id event)
{
	return event < code->totals.count ? code->totals.items[event] : (struct run_totals){ 0 };
}

struct insn_counts {
	struct total self;
	uint64_t executions; /* runs that hold it */
	uint64_t taken; /* runs that it ends */
	uint64_t entered; /* runs that it starts */
	/* Of the times that it was taken: how many the processor gave a verdict on, and got wrong.
	 */
	uint64_t judged, mispredicted;
	uint64_t timed, cycles; /* of the runs that it ends */
};

/* A function's counts, laid over its listing. */
struct counted_listing {
	struct listing *listing;
	struct insn_counts *counts; /* one for each instruction */
	/* What does not fit the code: hits beyond it or inside an instruction, and runs that begin
	 * or end there or pass a branch that is always taken. Such hits count at the instruction
	 * that holds them, if any does; such runs count nowhere. */
	struct total stray_hits;
	uint64_t stray_runs;
};

/* NULL as for remarks_listing(). */
struct counted_listing *counted_listing_new(const struct code_profile *code,
					    const struct code_function *function,
					    struct error *err);
void counted_listing_free(struct counted_listing *counted);
DEFINE_AUTO(counted_listing)

#endif
