/* Builds a sample's stack and branches from its call chain and its branch stack. */
#ifndef PD_DECODE_STACK_BUILDER_H
#define PD_DECODE_STACK_BUILDER_H
#include "cmd/pd-decode/samples/branches.h"

/* The greatest depths seen in one event's samples, which show what the limits are not. */
struct depths {
	uint32_t chain, branches;
};

struct stack_input {
	const struct sample_fields *fields;
	const struct attr *attr;
	struct depths *deepest;
	uint32_t branch_depth; /* of the hardware, or 0 */
	bool by_frame_pointers; /* and not unwound by the recorder */
	bool no_callers;
	const struct space *space;
	/* The user frames that the chain put off, or NULL if they never came. */
	const struct deferred_record *deferred;
};

/* Set `frames`, and zero the rest. */
struct stack_builder {
	struct frames *frames;
	/* Private. */
	VEC(frame_id) stack;
	struct branches branches;
};

/* Sets the ip, stack, stop reason and branches, which last until the next call. */
void stack_builder_fill(struct stack_builder *builder, const struct stack_input *in,
			struct sample *sample);
void stack_builder_release(struct stack_builder *builder);

/* Whether the chain ends by putting off its user frames, and under which cookie. */
static inline bool chain_is_deferred(const struct sample_fields *fields, uint64_t *cookie)
{
	uint32_t size = fields->chain_size;
	if (likely(size < 2 ||
		   word_at(fields->chain, size - 2, fields->big_endian) != CONTEXT_USER_DEFERRED))
		return false;
	*cookie = word_at(fields->chain, size - 1, fields->big_endian);
	return true;
}

/* The chain's first user address, or 0. */
uint64_t chain_user_pc(const struct sample_fields *fields);

#endif
