#include "cmd/pd-unwind/chain/chain.h"

#include "cmd/pd-unwind/chain/hidden_caller.h"

/* The progress of one check. `at` is the last frame that is known to be true. */
struct check {
	struct links *links;
	const struct stack *stack;
	uint32_t first, at;
	bool has_leaf_caller, hides_caller;
	struct chain_gaps gaps;
};

static module_id module_at(const struct check *check, uint32_t at)
{
	return check->links->dict->frames.items[check->stack->frames[at]].module;
}

static bool is_last(const struct check *check)
{
	return check->at + 1 == check->stack->depth;
}

static bool next_is_credible(const struct check *check)
{
	return !is_last(check) &&
	       link_of(check->links, check->stack->frames[check->at + 1]).can_be_returned_to;
}

/* True if that leaves nothing missing. */
static bool find_caller(const struct check *check, frame_id *caller)
{
	const frame_id *frames = check->stack->frames + check->at;
	const struct hidden_caller found = hidden_caller_find(check->links, frames[0], frames[1]);
	*caller = found.frame;
	return found.is_all;
}

/* The judges give STOP_NONE to go on to the next frame, if there is one. */
static enum stop_reason judge_frameless_leaf(struct check *check, struct link link)
{
	if (check->has_leaf_caller)
		return STOP_NONE;
	if (!next_is_credible(check))
		return STOP_NO_FRAME_POINTER;
	/* The register has come untouched from a library, past every function of the program. */
	if (link.role == ROLE_LEAF_OF_FRAMELESS_PROGRAM &&
	    module_at(check, check->at + 1) != module_at(check, check->at))
		return STOP_NO_FRAME_POINTER;
	check->hides_caller = !find_caller(check, &check->gaps.above_leaf);
	return STOP_NONE;
}

static enum stop_reason judge_switch(struct check *check, struct link link)
{
	if (!next_is_credible(check))
		return STOP_STACK_SWITCH;
	if (link.pointer != POINTER_INHERITED)
		return STOP_NONE;
	if (check->gaps.above_switch) {
		check->hides_caller = true;
	} else {
		check->gaps.switch_at = check->at;
		check->hides_caller |= !find_caller(check, &check->gaps.above_switch);
	}
	return STOP_NONE;
}

/* Distributions that build libc without frame pointers lose no more than its first frame or two. */
static enum stop_reason judge_frameless_caller(const struct check *check, struct link link)
{
	const bool linked_statically =
		module_at(check, check->at - 1) == module_at(check, check->at);
	return link.role == ROLE_STARTER || (link.role == ROLE_NEVER_RETURNS && linked_statically)
		       ? STOP_COMPLETE
		       : STOP_NO_FRAME_POINTER;
}

static enum stop_reason judge_unknown(const struct check *check, struct link link)
{
	/* No thread starts in generated code. */
	if (is_last(check))
		return link.is_jit || (check->at == check->first && link.has_binary)
			       ? STOP_NO_FRAME_POINTER
			       : STOP_NONE;
	if (next_is_credible(check) || link.role == ROLE_INJECTED)
		return STOP_NONE;
	const module_id module = module_at(check, check->at);
	const bool may_be_starter =
		!link.is_described && check->at > check->first &&
		module_at(check, check->at - 1) != module &&
		is_c_library(dictionary_module_name(check->links->dict, module));
	return may_be_starter ? STOP_COMPLETE : STOP_NO_FRAME_POINTER;
}

static inline enum stop_reason judge(struct check *check, struct link link)
{
	const bool is_leaf = check->at == check->first;
	/* The frame before vouches for it, so a runtime planted it at the root of a coroutine. */
	if (!is_leaf && link.has_binary && !link.can_be_returned_to &&
	    link_of(check->links, check->stack->frames[check->at - 1]).role != ROLE_INJECTED)
		return STOP_COMPLETE;
	if (link.role == ROLE_SWITCH && link.pointer != POINTER_REUSED)
		return judge_switch(check, link);
	switch (link.pointer) {
	case POINTER_LEFT_BEHIND:
		return STOP_STACK_SWITCH;
	case POINTER_NOT_SET:
		if (!check->has_leaf_caller && next_is_credible(check))
			find_caller(check, &check->gaps.above_leaf);
		return judge_unknown(check, link);
	case POINTER_UNNEEDED:
		return STOP_COMPLETE;
	case POINTER_UNKNOWN:
		return judge_unknown(check, link);
	case POINTER_INHERITED:
		return is_leaf ? judge_frameless_leaf(check, link)
			       : judge_frameless_caller(check, link);
	case POINTER_REUSED:
		return is_leaf ? STOP_NO_FRAME_POINTER : judge_frameless_caller(check, link);
	default:
		return STOP_NONE;
	}
}

/* Some recorders and converters find callers by other means. Such a chain reaches the root, and
 * somewhere has the very call to a frameless function, which frame pointers would have skipped. */
static bool was_unwound_otherwise(const struct check *check, bool truncated)
{
	const struct stack *stack = check->stack;
	struct link caller = link_of(check->links, stack->frames[stack->depth - 1]);
	if (!truncated && caller.pointer != POINTER_UNNEEDED)
		return false;
	bool proven = false;
	for (uint32_t at = stack->depth - 1; at-- > check->first + check->has_leaf_caller;) {
		const struct link callee = link_of(check->links, stack->frames[at]);
		if (!caller.can_be_returned_to)
			return false;
		proven |= callee.pointer != POINTER_NOT_SET && callee.pointer != POINTER_UNKNOWN &&
			  callee.entry && callee.entry == caller.callee &&
			  module_at(check, at) == module_at(check, at + 1);
		caller = callee;
	}
	return proven;
}

static void apply_verdict(const struct check *check, enum stop_reason stop, struct sample *sample)
{
	if (check->at + 1 < sample->stack.depth) {
		sample->stack.depth = check->at + 1;
		sample->stack.serial = 0;
		sample->stop = stop;
	} else if (stop_is_broken(stop) && sample->stop != STOP_TRUNCATED) {
		sample->stop = stop;
	}
	if (check->hides_caller && sample->stop == STOP_COMPLETE)
		sample->stop = STOP_HIDDEN_CALLER;
}

/* Moves past the callers that are known to be in order, which is nearly all of them. */
static uint32_t skip_sound_callers(const struct links *links, const struct stack *stack,
				   uint32_t at)
{
	const struct link *known = links->by_frame.items;
	const size_t count = links->by_frame.count;
	const frame_id *frames = stack->frames;
	while (at < stack->depth && frames[at] < count &&
	       known[frames[at]].pointer == POINTER_OWN && known[frames[at]].can_be_returned_to)
		at++;
	return at;
}

struct chain_gaps chain_check(struct links *links, struct sample *sample, bool has_leaf_caller)
{
	links_tidy(links);
	const struct stack *stack = &sample->stack;
	uint32_t first = 0;
	while (first < stack->depth && link_of(links, stack->frames[first]).in_kernel)
		first++;
	struct check check = {
		.links = links, .stack = stack, .first = first, .has_leaf_caller = has_leaf_caller
	};
	enum stop_reason stop = STOP_NONE;
	for (check.at = first; check.at < stack->depth;
	     check.at = skip_sound_callers(links, stack, check.at + 1)) {
		stop = judge(&check, link_of(links, stack->frames[check.at]));
		if (stop != STOP_NONE)
			break;
	}
	const bool at_fault = check.at + 1 < stack->depth || stop_is_broken(stop) ||
			      check.hides_caller || check.gaps.above_leaf ||
			      check.gaps.above_switch;
	if (!at_fault || was_unwound_otherwise(&check, sample->stop == STOP_TRUNCATED))
		return (struct chain_gaps){ 0 };
	apply_verdict(&check, stop, sample);
	return check.gaps;
}
