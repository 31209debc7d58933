#include "cmd/pd-decode/samples/stack_builder.h"

/* kernel.perf_event_max_stack, unless somebody has changed it. */
#define DEFAULT_DEPTH_LIMIT 127
/* Kernels older than this size of attribute counted the context markers as frames. */
#define ATTR_SIZE_WITH_MAX_STACK 112

/* A stack while it is being built. */
struct partial_stack {
	struct frames *frames;
	const struct stack_input *in;
	frame_id *next;
	struct frame_context context;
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

static inline void enter(struct partial_stack *partial, enum cpu_mode mode)
{
	if (mode != partial->context.mode)
		partial->context = frames_context(partial->frames, mode, partial->in->space);
	partial->context_is_new = true;
}

/* A chain starts where the interrupt came. Under precise sampling the ip is a little before that,
 * and stands in for it. */
static inline bool repeats_ip(const struct partial_stack *partial, uint64_t address)
{
	return address == partial->in->fields->ip ||
	       (partial->in->attr->precise && partial->context.mode == partial->ip_mode);
}

static inline void add_first_of_context(struct partial_stack *partial, uint64_t address)
{
	partial->context_is_new = false;
	partial->recorded++;
	partial->has_user_frames |= partial->context.mode == MODE_USER;
	if (address && (partial->recorded > 1 || !repeats_ip(partial, address)))
		*partial->next++ = frames_get(partial->frames, &partial->context, address, false);
}

/* Adds the return addresses from `first` up to the next marker, and returns where that is. */
static inline size_t add_callers(struct partial_stack *partial, const uint8_t *chain, size_t first,
				 size_t size)
{
	const bool big_endian = partial->in->fields->big_endian;
	const struct frame_context context = partial->context;
	frame_id *next = partial->next;
	size_t at = first;
	for (uint64_t address;
	     at < size && (address = word_at(chain, at, big_endian)) < CONTEXT_LOWEST; at++)
		if (likely(address)) /* 0 ends a chain of frame pointers, and is no frame */
			*next++ = frames_get(partial->frames, &context, address, true);
	partial->next = next;
	partial->recorded += at - first;
	return at;
}

/* Stops at a marker that puts off the user frames, and is then true. With `pc_only`, also stops
 * after the first user frame. */
static inline bool add_chain(struct partial_stack *partial, const uint8_t *chain, size_t size,
			     bool pc_only)
{
	const bool big_endian = partial->in->fields->big_endian;
	for (size_t i = 0; i < size;) {
		uint64_t address = word_at(chain, i, big_endian);
		if (unlikely(address >= CONTEXT_LOWEST)) {
			if (address == CONTEXT_USER_DEFERRED)
				return true;
			/* Other small negative numbers are junk from a bad frame pointer. */
			if (address % 32 == 0)
				enter(partial, mode_of_marker(address));
			i++;
			continue;
		}
		if (!partial->context_is_new) {
			i = add_callers(partial, chain, i, size);
			continue;
		}
		add_first_of_context(partial, address);
		if (pc_only && partial->has_user_frames)
			break;
		i++;
	}
	return false;
}

/* The sources are the calls themselves, not the addresses that they return to. */
static void add_branch_calls(struct partial_stack *partial)
{
	const struct sample_fields *fields = partial->in->fields;
	/* If nothing says where the thread was, the last call at least says in which function. */
	if (partial->ip_mode != MODE_USER && !partial->has_user_frames) {
		struct frame_context user =
			frames_context(partial->frames, MODE_USER, partial->in->space);
		uint64_t callee = branch_word(fields->branches, 0, WORD_TO, fields->big_endian);
		*partial->next++ = frames_get(partial->frames, &user, callee, false);
	}
	for (size_t i = 0; i < fields->branch_count; i++) {
		uint64_t call = branch_word(fields->branches, i, WORD_FROM, fields->big_endian);
		if (call)
			*partial->next++ =
				frame_of_branch_end(partial->frames, partial->in->space, call);
	}
}

static bool reached_depth_limit(const struct partial_stack *partial)
{
	const struct stack_input *in = partial->in;
	if (in->attr->max_stack)
		return partial->recorded == in->attr->max_stack;
	uint32_t depth = in->attr->size < ATTR_SIZE_WITH_MAX_STACK ? in->fields->chain_size
								   : partial->recorded;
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

static enum stop_reason chain_stop(const struct partial_stack *partial)
{
	const struct sample_fields *fields = partial->in->fields;
	const uint64_t type = partial->in->attr->sample_type;
	if (type & FIELD_STACK_USER && type & FIELD_REGS_USER) {
		if (fields->abi && (fields->stack_size || !partial->has_user_frames))
			return STOP_NONE;
		if (!fields->abi && !partial->recorded)
			return partial->ip_mode == MODE_USER ? STOP_NONE : STOP_COMPLETE;
	}
	if (!partial->recorded)
		return STOP_NONE;
	return reached_depth_limit(partial) ? STOP_TRUNCATED : STOP_COMPLETE;
}

static enum cpu_mode mode_of_ip(const struct frames *frames, const struct stack_input *in)
{
	enum cpu_mode mode = in->fields->mode;
	if (likely(mode != MODE_UNKNOWN && mode <= MODE_GUEST_USER))
		return mode;
	return kernel_maps_claims(frames->kernel, in->space, in->fields->ip) ? MODE_KERNEL
									     : MODE_USER;
}

/* Adds the frames that follow the ip, and says why they end. */
static inline void add_stack(struct partial_stack *partial, bool calls_in_branches,
			     struct sample *sample)
{
	const struct stack_input *in = partial->in;
	if (unlikely(add_chain(partial, in->fields->chain, in->fields->chain_size,
			       calls_in_branches))) {
		enter(partial, MODE_USER);
		partial->user_frames_missing = !in->deferred;
		if (in->deferred)
			add_chain(partial, in->deferred->chain, in->deferred->depth,
				  calls_in_branches);
	}
	if (calls_in_branches) {
		add_branch_calls(partial);
		sample->stop = branch_stack_is_full(in) ? STOP_TRUNCATED : STOP_COMPLETE;
		return;
	}
	sample->stop = partial->user_frames_missing ? STOP_TRUNCATED : chain_stop(partial);
	if (in->by_frame_pointers && partial->has_user_frames && sample->stop != STOP_NONE)
		sample->has |= SAMPLE_HAS_FP_CHAIN;
}

void stack_builder_fill(struct stack_builder *builder, const struct stack_input *in,
			struct sample *sample)
{
	const struct sample_fields *fields = in->fields;
	const bool calls_in_branches =
		fields->branch_count && in->attr->branch_filter & FILTER_CALL_STACK;
	vec_reserve(&builder->stack, 2 + (size_t)fields->chain_size + fields->branch_count +
					     (in->deferred ? in->deferred->depth : 0));
	struct partial_stack partial = { .frames = builder->frames,
					 .in = in,
					 .next = builder->stack.items };
	partial.ip_mode = mode_of_ip(builder->frames, in);
	enter(&partial, partial.ip_mode);
	sample->ip = *partial.next++ =
		frames_get(partial.frames, &partial.context, fields->ip, false);

	if (in->no_callers)
		sample->stop = STOP_NONE;
	else
		add_stack(&partial, calls_in_branches, sample);
	if (fields->branch_count && !calls_in_branches)
		branches_read(&builder->branches, builder->frames, in->space, fields, sample);
	sample->stack = (struct stack){ .frames = builder->stack.items,
					.depth = partial.next - builder->stack.items };
}

void stack_builder_release(struct stack_builder *builder)
{
	vec_release(&builder->stack);
	branches_release(&builder->branches);
}

uint64_t chain_user_pc(const struct sample_fields *fields)
{
	for (uint32_t i = 1; i < fields->chain_size; i++)
		if (word_at(fields->chain, i - 1, fields->big_endian) == CONTEXT_USER)
			return word_at(fields->chain, i, fields->big_endian);
	return 0;
}
