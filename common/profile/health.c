#include "common/profile/health_counts.h"

struct health *health_new(struct dictionary *dict)
{
	struct health *health = xcalloc(1, sizeof(*health));
	health->dict = dict;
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
	interner_release(&health->unnamed_sets);
	interner_release(&health->facts);
	stack_memo_release(&health->facts_of_stack);
	vec_release(&health->frame_is_named);
	vec_release(&health->set);
	vec_release(&health->module_seen);
	free(health);
}

static uint32_t unnamed_set(struct health *health, const struct stack *stack)
{
	const struct frame *frames = health->dict->frames.items;
	uint64_t visit = ++health->stacks_seen;
	health->set.count = 0;
	while (health->frame_is_named.count < health->dict->frames.count)
		vec_push(&health->frame_is_named,
			 frames[health->frame_is_named.count].symbol.level_count > 0);
	for (uint32_t i = 0; i < stack->depth; i++) {
		if (health->frame_is_named.items[stack->frames[i]])
			continue;
		const struct frame *frame = &frames[stack->frames[i]];
		uint64_t *seen = vec_at(&health->module_seen, frame->module);
		if (*seen != visit)
			vec_push(&health->set, frame->module);
		*seen = visit;
	}
	return interner_add(&health->unnamed_sets, health->set.items,
			    health->set.count * sizeof(module_id));
}

static module_id module_at(const struct health *health, const struct stack *stack, uint32_t at)
{
	return health->dict->frames.items[stack->frames[at]].module;
}

static struct stack_facts study_stack(struct health *health, const struct stack *stack)
{
	const struct dictionary *dict = health->dict;
	uint32_t user = 0;
	while (user + 1 < stack->depth &&
	       dict->frames.items[stack->frames[user]].flags & FRAME_KERNEL)
		user++;
	return (struct stack_facts){
		.unnamed_set = unnamed_set(health, stack),
		.first_user = module_at(health, stack, user),
		.outermost = module_at(health, stack, stack->depth - 1),
		.has_user_caller = user + 1 < stack->depth &&
				   dict->modules.items[module_at(health, stack, user + 1)].kind !=
					   MODULE_UNKNOWN,
	};
}

/* Few stacks differ in their facts, so those stay in the cache where the frames do not. */
static const struct stack_facts *facts_of(struct health *health, const struct stack *stack)
{
	uint32_t *number = stack_memo_at(&health->facts_of_stack, stack);
	if (!*number) {
		const struct stack_facts facts = study_stack(health, stack);
		*number = interner_add(&health->facts, &facts, sizeof(facts)) + 1;
	}
	return health->facts.keys.items[*number - 1].bytes;
}

static void blame_module(struct health *health, const struct sample *sample, module_id module)
{
	pairmap_add(&health->broken, (uint64_t)sample->event << 32 | sample->stop, module,
		    sample->period);
}

static void add_broken(struct event_counts *event, const struct sample *sample)
{
	if (sample->stop != STOP_NO_FRAME_POINTER) /* which has a threshold of its own */
		event->broken_period += sample->period;
	if (sample->stop == STOP_TRUNCATED && sample->stack_needed == STACK_OUT_OF_REACH) {
		event->unreachable_period += sample->period;
	} else if (sample->stop == STOP_TRUNCATED) {
		uint64_t needed = sample->stack_needed;
		event->truncated_period[needed ? 64 - __builtin_clzll((needed - 1) | 1) : 0] +=
			sample->period;
	}
}

void health_add(struct health *health, const struct sample *sample)
{
	struct event_counts *event = vec_at(&health->events, sample->event);
	struct total *total = &event->total;
	health->overflowed |=
		__builtin_add_overflow(total->samples, sample->count, &total->samples);
	health->overflowed |= __builtin_add_overflow(total->period, sample->period, &total->period);

	const struct stack_facts *facts = facts_of(health, &sample->stack);
	*vec_at(&event->period_by_unnamed, facts->unnamed_set) += sample->period;

	if (sample_awaits_unwinding(sample))
		event->not_unwound_period += sample->period;
	if (unlikely(stop_is_broken(sample->stop))) {
		add_broken(event, sample);
		blame_module(health, sample, facts->outermost);
	} else if (unlikely(sample->stop == STOP_HIDDEN_CALLER)) {
		blame_module(health, sample, facts->first_user);
	} else if (sample->has & SAMPLE_HAS_FP_CHAIN && !facts->has_user_caller) {
		/* pd-unwind would not have left it so, had it seen it and its binary. */
		event->unchecked_period += sample->period;
	}
}

struct total health_total(const struct health *health, event_id event)
{
	if (event >= health->events.count)
		return (struct total){ 0 };
	return health->events.items[event].total;
}
