#include "cmd/pd-decode/stacks.h"

/* kernel.perf_event_max_stack, unless somebody has changed it. */
#define DEFAULT_DEPTH_LIMIT 127
/* Kernels older than this size of attribute counted the context markers as frames. */
#define ATTR_SIZE_WITH_MAX_STACK 112

/* The progress of one stack. */
struct walk {
	struct frames *frames;
	const struct stack_input *in;
	frame_id *next;
	struct context context;
	enum cpu_mode ip_mode;
	bool context_is_new;
	uint32_t recorded; /* addresses met in the chain */
	bool has_user_frames, user_frames_missing;
};

static enum cpu_mode mode_of_marker(uint64_t marker)
{
	switch (marker) {
	case CONTEXT_KERNEL:
		return MODE_KERNEL;
	case CONTEXT_USER:
		return MODE_USER;
	case CONTEXT_HYPERVISOR:
		return MODE_HYPERVISOR;
	case CONTEXT_GUEST_KERNEL:
		return MODE_GUEST_KERNEL;
	default:
		return MODE_GUEST_USER;
	}
}

static inline void enter(struct walk *walk, enum cpu_mode mode)
{
	if (mode != walk->context.mode)
		walk->context = frames_context(walk->frames, mode, walk->in->space);
	walk->context_is_new = true;
}

/* A chain starts where the interrupt came. Under precise sampling the ip is a little before that,
 * and stands in for it. */
static inline bool repeats_ip(const struct walk *walk, uint64_t address)
{
	return address == walk->in->fields->ip ||
	       (walk->in->attr->precise && walk->context.mode == walk->ip_mode);
}

static inline void add_first_of_context(struct walk *walk, uint64_t address)
{
	walk->context_is_new = false;
	walk->recorded++;
	walk->has_user_frames |= walk->context.mode == MODE_USER;
	if (address && (walk->recorded > 1 || !repeats_ip(walk, address)))
		*walk->next++ = frames_get(walk->frames, &walk->context, address, false);
}

/* Adds the return addresses from `first` up to the next marker, and returns where that is. */
static inline size_t add_callers(struct walk *walk, const uint8_t *chain, size_t first, size_t size)
{
	const bool big_endian = walk->in->fields->big_endian;
	const struct context context = walk->context;
	frame_id *next = walk->next;
	size_t at = first;
	for (uint64_t address;
	     at < size && (address = word_at(chain, at, big_endian)) < CONTEXT_LOWEST; at++)
		if (likely(address)) /* 0 ends a chain of frame pointers, and is no frame */
			*next++ = frames_get(walk->frames, &context, address, true);
	walk->next = next;
	walk->recorded += at - first;
	return at;
}

/* Stops at a marker that puts off the user frames, and is then true. With `pc_only`, also stops
 * after the first user frame. */
static inline bool add_chain(struct walk *walk, const uint8_t *chain, size_t size, bool pc_only)
{
	const bool big_endian = walk->in->fields->big_endian;
	for (size_t i = 0; i < size;) {
		uint64_t address = word_at(chain, i, big_endian);
		if (unlikely(address >= CONTEXT_LOWEST)) {
			if (address == CONTEXT_USER_DEFERRED)
				return true;
			/* Other small negative numbers are junk from a bad frame pointer. */
			if (address % 32 == 0)
				enter(walk, mode_of_marker(address));
			i++;
			continue;
		}
		if (!walk->context_is_new) {
			i = add_callers(walk, chain, i, size);
			continue;
		}
		add_first_of_context(walk, address);
		if (pc_only && walk->has_user_frames)
			break;
		i++;
	}
	return false;
}

/* The sources are the calls themselves, not the addresses that they return to. */
static void add_branch_calls(struct walk *walk)
{
	const struct sample_fields *fields = walk->in->fields;
	/* If nothing says where the thread was, the last call at least says in which function. */
	if (walk->ip_mode != MODE_USER && !walk->has_user_frames) {
		struct context user = frames_context(walk->frames, MODE_USER, walk->in->space);
		uint64_t callee = branch_word(fields->branches, 0, WORD_TO, fields->big_endian);
		*walk->next++ = frames_get(walk->frames, &user, callee, false);
	}
	for (size_t i = 0; i < fields->branch_count; i++) {
		uint64_t call = branch_word(fields->branches, i, WORD_FROM, fields->big_endian);
		if (call)
			*walk->next++ = frame_of_branch_end(walk->frames, walk->in->space, call);
	}
}

static bool reached_depth_limit(const struct walk *walk)
{
	const struct stack_input *in = walk->in;
	if (in->attr->max_stack)
		return walk->recorded == in->attr->max_stack;
	uint32_t depth =
		in->attr->size < ATTR_SIZE_WITH_MAX_STACK ? in->fields->chain_size : walk->recorded;
	if (depth > in->deepest->chain)
		in->deepest->chain = depth;
	return depth == DEFAULT_DEPTH_LIMIT && in->deepest->chain == depth;
}

/* Hardware that keeps a call stack has room for 16 or 32 calls. */
static bool branch_stack_is_full(const struct stack_input *in)
{
	uint32_t depth = in->fields->branch_count;
	if (in->branch_depth)
		return depth >= in->branch_depth;
	if (depth > in->deepest->branches)
		in->deepest->branches = depth;
	return (depth == 16 || depth == 32) && in->deepest->branches == depth;
}

static enum stop_reason chain_stop(const struct walk *walk)
{
	const struct sample_fields *fields = walk->in->fields;
	const uint64_t type = walk->in->attr->sample_type;
	if (type & FIELD_STACK_USER && type & FIELD_REGS_USER) {
		if (fields->abi && (fields->stack_size || !walk->has_user_frames))
			return STOP_NONE;
		if (!fields->abi && !walk->recorded)
			return walk->ip_mode == MODE_USER ? STOP_NONE : STOP_COMPLETE;
	}
	if (!walk->recorded)
		return STOP_NONE;
	return reached_depth_limit(walk) ? STOP_TRUNCATED : STOP_COMPLETE;
}

static enum cpu_mode mode_of_ip(const struct frames *frames, const struct stack_input *in)
{
	enum cpu_mode mode = in->fields->mode;
	if (likely(mode != MODE_UNKNOWN && mode <= MODE_GUEST_USER))
		return mode;
	return kernel_claims(frames->kernel, in->space, in->fields->ip) ? MODE_KERNEL : MODE_USER;
}

void stacks_build(struct stacks *stacks, const struct stack_input *in, struct sample *sample)
{
	const struct sample_fields *fields = in->fields;
	const bool calls_in_branches =
		fields->branch_count && in->attr->branch_filter & FILTER_CALL_STACK;
	vec_reserve(&stacks->stack, 2 + (size_t)fields->chain_size + fields->branch_count +
					    (in->deferred ? in->deferred->depth : 0));
	struct walk walk = { .frames = stacks->frames, .in = in, .next = stacks->stack.items };
	walk.ip_mode = mode_of_ip(stacks->frames, in);
	enter(&walk, walk.ip_mode);
	sample->ip = *walk.next++ = frames_get(walk.frames, &walk.context, fields->ip, false);

	if (unlikely(add_chain(&walk, fields->chain, fields->chain_size, calls_in_branches))) {
		enter(&walk, MODE_USER);
		walk.user_frames_missing = !in->deferred;
		if (in->deferred)
			add_chain(&walk, in->deferred->chain, in->deferred->depth,
				  calls_in_branches);
	}
	if (calls_in_branches) {
		add_branch_calls(&walk);
		sample->stop = branch_stack_is_full(in) ? STOP_TRUNCATED : STOP_COMPLETE;
	} else {
		sample->stop = walk.user_frames_missing ? STOP_TRUNCATED : chain_stop(&walk);
		if (in->by_frame_pointers && walk.has_user_frames && sample->stop != STOP_NONE)
			sample->has |= SAMPLE_HAS_FP_CHAIN;
		if (fields->branch_count)
			branches_read(&stacks->branches, stacks->frames, in->space, fields, sample);
	}
	sample->stack = (struct stack){ .frames = stacks->stack.items,
					.depth = walk.next - stacks->stack.items };
}

void stacks_release(struct stacks *stacks)
{
	vec_release(&stacks->stack);
	branches_release(&stacks->branches);
}

uint64_t chain_user_pc(const struct sample_fields *fields)
{
	for (uint32_t i = 1; i < fields->chain_size; i++)
		if (word_at(fields->chain, i - 1, fields->big_endian) == CONTEXT_USER)
			return word_at(fields->chain, i, fields->big_endian);
	return 0;
}
