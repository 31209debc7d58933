/* What health.c counts and findings.h puts into words. Private to those. */
#ifndef PD_HEALTH_COUNTS_H
#define PD_HEALTH_COUNTS_H
#include "common/profile/health.h"

/* Sizes of stack copies are counted by the power of two that holds them; 0 is a depth limit. */
#define SIZE_CLASSES 33

#define OWN_ADDRESS ((module_id)1 << 31)

struct event_counts {
	struct total total;
	uint64_t broken_period, unreachable_period, not_unwound_period, unchecked_period;
	uint64_t truncated_period[SIZE_CLASSES];
	VEC(uint64_t) period_by_unnamed; /* by the number of a set in health.unnamed_sets */
};

/* A tenth of the size of a frame, so that these stay in the cache. */
struct frame_facts {
	module_id module : 29;
	bool is_named : 1, in_kernel : 1, is_unmapped : 1;
};

struct stack_facts {
	uint32_t unnamed_set;
	module_id first_user, outermost;
	bool has_user_caller;
};

/* The latest samples whose stacks have the same facts. They are all of one event, and are only
 * added up as they come, since what they count towards cannot be predicted. */
struct like_samples {
	struct stack_facts facts;
	event_id event;
	uint32_t stops; /* a bit for each reason that they have */
	uint64_t period_by_stop[STOP_REASON_COUNT];
};

struct health {
	struct dictionary *dict;
	VEC(struct event_counts) events;
	bool expects_stacks, overflowed;
	/* (event << 32 | stop reason, module of the frame at fault) -> period */
	struct pairmap broken;
	/* Sets of modules, in which a stack has frames without names. Set 0 is empty. The module of
	 * the stack's leaf has OWN_ADDRESS, if that has none. */
	struct interner unnamed_sets;
	VEC(struct like_samples) facts;
	struct pairmap facts_index; /* to a place in `facts`, from 1, as the memo has it */
	struct stack_memo facts_of_stack;
	VEC(struct frame_facts) frames;
	VEC(uint64_t) unnamed_marks; /* by frame; 0 if it has a name */
	VEC(module_id) set;
	VEC(uint32_t) set_of_module; /* by twice the module, and 1 more with OWN_ADDRESS */
	VEC(uint64_t) module_seen; /* the last stack that had it */
	uint64_t stacks_seen;
	/* While the findings are made. */
	const struct remarks *remarks;
	finding_list *findings;
	struct pairmap cures; /* (module, stop reason) -> the text of its note */
};

/* Brings the counts up to date with the last samples. */
void health_settle(struct health *health);

#endif
