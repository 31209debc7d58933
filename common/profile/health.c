#include "common/profile/health_counts.h"

struct health *health_new(struct dictionary *dict)
{
	struct health *health = xcalloc(1, sizeof(*health));
	health->dict = dict;
	interner_add(&health->unnamed_sets, "", 0);
	return health;
}

void health_free(struct health *health)
{
	if (!health)
		return;
	vec_each(&health->events, event)
		vec_release(&event->period_by_unnamed);
	vec_release(&health->events);
	pairmap_release(&health->broken);
	pairmap_release(&health->cures);
	interner_release(&health->unnamed_sets);
	vec_release(&health->facts);
	pairmap_release(&health->facts_index);
	stack_memo_release(&health->facts_of_stack);
	vec_release(&health->frames);
	vec_release(&health->unnamed_marks);
	vec_release(&health->set);
	vec_release(&health->set_of_module);
	vec_release(&health->module_seen);
	free(health);
}

/* A module and its complement, so that the OR of two different marks is no mark. */
static uint64_t mark_of(module_id module)
{
	return (uint64_t)~module << 32 | module;
}

static void study_new_frames(struct health *health)
{
	const struct dictionary *dict = health->dict;
	while (health->frames.count < dict->frames.count) {
		const struct frame *frame = &dict->frames.items[health->frames.count];
		vec_push(&health->frames,
			 (struct frame_facts){ frame->module, frame->symbol.level_count,
					       frame->flags & FRAME_KERNEL,
					       dict->modules.items[frame->module].kind ==
						       MODULE_UNKNOWN });
		vec_push(&health->unnamed_marks,
			 frame->symbol.level_count ? 0 : mark_of(frame->module));
	}
}

/* Of any number of modules. */
static uint32_t list_unnamed(struct health *health, const struct stack *stack)
{
	const struct frame_facts *frames = health->frames.items;
	const uint64_t visit = ++health->stacks_seen;
	health->set.count = 0;
	for (const frame_id *id = stack->frames, *end = id + stack->depth; id < end; id++) {
		if (likely(frames[*id].is_named))
			continue;
		const module_id module = frames[*id].module;
		uint64_t *seen = vec_at(&health->module_seen, module);
		if (*seen != visit)
			vec_push(&health->set, id == stack->frames ? module | OWN_ADDRESS : module);
		*seen = visit;
	}
	return interner_add(&health->unnamed_sets, health->set.items,
			    health->set.count * sizeof(module_id));
}

/* Nearly all stacks have unnamed frames in one module at most, and that takes no branch to see. */
static uint32_t unnamed_set(struct health *health, const struct stack *stack)
{
	const uint64_t *marks = health->unnamed_marks.items;
	uint64_t all = 0;
#pragma GCC unroll 4
	for (size_t i = 0; i < stack->depth; i++)
		all |= marks[stack->frames[i]];
	if (!all)
		return 0;
	const module_id module = (module_id)all;
	if (all != mark_of(module))
		return list_unnamed(health, stack);
	uint32_t *alone = vec_at(&health->set_of_module, 2 * module + !!marks[stack->frames[0]]);
	return *alone = *alone ?: list_unnamed(health, stack);
}

static struct stack_facts study_stack(struct health *health, const struct stack *stack)
{
	study_new_frames(health);
	const struct frame_facts *frames = health->frames.items;
	const frame_id *user = stack->frames, *root = user + stack->depth - 1;
	while (user < root && frames[*user].in_kernel)
		user++;
	return (struct stack_facts){
		.unnamed_set = unnamed_set(health, stack),
		.first_user = frames[*user].module,
		.outermost = frames[*root].module,
		.has_user_caller = user < root && !frames[user[1]].is_unmapped,
	};
}

/* Few stacks differ in their facts, so those stay in the cache where the frames do not. */
static struct like_samples *samples_like(struct health *health, const struct stack *stack)
{
	uint32_t *number = stack_memo_at(&health->facts_of_stack, stack);
	if (!*number) {
		const struct stack_facts facts = study_stack(health, stack);
		const uint64_t a = (uint64_t)facts.unnamed_set << 32 | facts.first_user;
		const uint64_t b = (uint64_t)facts.outermost << 1 | facts.has_user_caller;
		*number = pairmap_get(&health->facts_index, a, b);
		if (!*number) {
			vec_push(&health->facts, (struct like_samples){ .facts = facts });
			pairmap_put(&health->facts_index, a, b, *number = health->facts.count);
		}
	}
	return &health->facts.items[*number - 1];
}

static void settle(struct health *health, struct like_samples *like)
{
	for (; like->stops; like->stops &= like->stops - 1) {
		const enum stop_reason stop = __builtin_ctz(like->stops);
		const uint64_t period = like->period_by_stop[stop];
		like->period_by_stop[stop] = 0;
		struct event_counts *event = &health->events.items[like->event];
		*vec_at(&event->period_by_unnamed, like->facts.unnamed_set) += period;
		/* The later reasons have thresholds of their own. */
		if (stop_is_broken(stop) && stop < STOP_NO_FRAME_POINTER)
			event->broken_period += period;
		const uint64_t cause = (uint64_t)like->event << 32 | stop;
		if (stop_is_broken(stop))
			pairmap_add(&health->broken, cause, like->facts.outermost, period);
		else if (stop == STOP_HIDDEN_CALLER)
			pairmap_add(&health->broken, cause, like->facts.first_user, period);
	}
}

void health_settle(struct health *health)
{
	vec_each(&health->facts, like)
		settle(health, like);
}

static void add_truncated(struct event_counts *event, const struct sample *sample)
{
	const uint64_t needed = sample->stack_needed;
	if (needed == STACK_OUT_OF_REACH)
		event->unreachable_period += sample->period;
	else
		event->truncated_period[needed ? 64 - __builtin_clzll((needed - 1) | 1) : 0] +=
			sample->period;
}

void health_add(struct health *health, const struct sample *sample)
{
	struct event_counts *event = vec_at(&health->events, sample->event);
	struct total *total = &event->total;
	health->overflowed |=
		__builtin_add_overflow(total->samples, sample->count, &total->samples);
	health->overflowed |= __builtin_add_overflow(total->period, sample->period, &total->period);

	struct like_samples *like = samples_like(health, &sample->stack);
	if (unlikely(like->event != sample->event)) {
		settle(health, like);
		like->event = sample->event;
	}
	const enum stop_reason stop = sample->stop;
	like->stops |= 1U << stop;
	like->period_by_stop[stop] += sample->period;

	if (sample_awaits_unwinding(sample))
		event->not_unwound_period += sample->period;
	if (unlikely(stop == STOP_TRUNCATED))
		add_truncated(event, sample);
	/* pd-unwind would not have left it so, had it seen it and its binary. */
	const bool unchecked = !stop_is_broken(stop) & (stop != STOP_HIDDEN_CALLER) &
			       !like->facts.has_user_caller & !!(sample->has & SAMPLE_HAS_FP_CHAIN);
	event->unchecked_period += unchecked * sample->period;
}

struct total health_total(const struct health *health, event_id event)
{
	if (event >= health->events.count)
		return (struct total){ 0 };
	return health->events.items[event].total;
}
