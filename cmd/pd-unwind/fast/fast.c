/* The fast engine. Ordinary frames take a shortcut that tracks only pc, sp and fp. The other
 * registers are brought up to date, from the frames found, only when a rule needs them. */
#include "cmd/pd-unwind/fast/guess.h"

/* A walk that goes wrong this soon after a guess blames the guess. */
#define GUESS_PROBATION 3

struct fast_engine {
	struct engine base;
	struct sites sites;
};

struct walker {
	struct sites *sites;
	const struct snapshot *snapshot;
	struct walk *walk;
	size_t depth_limit, loop_limit;
	struct frame_state current; /* of the walk's frame `current_index` */
	size_t current_index;
	uint64_t saved_pc; /* of the frame to be added next */
	/* The last guess: how many frames there were, and how the walk would have ended. */
	size_t guess_depth;
	enum stop_reason stop_without_guess;
	bool may_skip;
};

static struct unwound_frame *last_frame(const struct walker *walker)
{
	return &walker->walk->frames.items[walker->walk->frames.count - 1];
}

static struct ending stopped(enum stop_reason stop)
{
	return (struct ending){ .stop = stop };
}

/* Adds `walker->current` and its callers for as long as they are ordinary. STOP_NONE
 * means that the last one is not. Inlined once for each word size. */
static inline __attribute__((always_inline)) struct ending take_shortcuts(struct walker *walker,
									  unsigned word_size)
{
	const struct snapshot *snapshot = walker->snapshot;
	const struct machine *machine = snapshot->machine;
	const struct registers *registers = &walker->current.registers;
	struct walk *walk = walker->walk;
	const size_t limit =
		walker->depth_limit < walker->loop_limit ? walker->depth_limit : walker->loop_limit;

	uint64_t saved = registers->values[machine->pc], sp = registers->values[machine->sp];
	uint64_t fp = registers_know(registers, machine->fp) ? registers->values[machine->fp] : 0;
	bool interrupted = walker->current.interrupted;
	const bool sp_is_least = walker->current.sp_is_least;
	struct mapping map = { 0 };
	for (;; interrupted = false) {
		const uint64_t pc = saved & snapshot->address_mask;
		if (unlikely(pc - map.start >= map.end - map.start)) {
			const struct mapping *found = addrspace_find(snapshot->space, pc);
			if (found && (found->executable || interrupted))
				map = *found;
			else if (!interrupted)
				return stopped(pc ? STOP_BAD_FRAME : STOP_COMPLETE);
		}
		if (unlikely(walk->frames.count == limit))
			return stopped(limit == walker->depth_limit ? STOP_TRUNCATED
								    : STOP_BAD_FRAME);

		struct code_point point = return_point(snapshot, &map, saved);
		if (interrupted)
			point.arrival = ARRIVAL_INTERRUPTED;
		const struct site *site = sites_find(walker->sites, &point);
		walk->frames.items[walk->frames.count++] = (struct unwound_frame){
			.pc = pc, .sp = sp, .frame = site->frame, .strategy = site->strategy
		};
		walker->saved_pc = saved;
		if (unlikely(site->shortcut >= SHORTCUT_OUTERMOST || sp_is_least))
			return stopped(site->shortcut == SHORTCUT_OUTERMOST ? STOP_COMPLETE
									    : STOP_NONE);

		const uint64_t cfa =
			(site->shortcut == SHORTCUT_FROM_FP ? fp : sp) + site->cfa_offset;
		const uint64_t return_slot = cfa + site->return_offset;
		if (unlikely(cfa <= sp || return_slot < sp || sp < snapshot->stack_address))
			return stopped(STOP_NONE);
		if (unlikely(cfa - snapshot->stack_address > snapshot->stack_size)) {
			uint64_t unused;
			return snapshot_read(snapshot, return_slot, &unused)
				       ? stopped(STOP_NONE)
				       : ending_at_unreadable(snapshot, sp, cfa - word_size);
		}

		const uint8_t *top = snapshot->stack + (cfa - snapshot->stack_address);
		/* A slot below the stack pointer has been popped already. */
		if (site->fp_offset && cfa - sp >= (uint64_t)-site->fp_offset)
			fp = load_word(top + site->fp_offset, word_size);
		saved = load_word(top + site->return_offset, word_size);
		sp = cfa;
	}
}

/* Makes `walker->current` that of the last frame, by redoing the shortcuts in full. */
static void catch_up(struct walker *walker)
{
	const struct snapshot *snapshot = walker->snapshot;
	const struct machine *machine = snapshot->machine;
	const struct unwound_frame *last = last_frame(walker);
	const struct unwound_frame *unwound = &walker->walk->frames.items[walker->current_index];
	if (unwound == last)
		return;

	struct registers *registers = &walker->current.registers;
	for (; unwound != last; unwound++) {
		const struct rule *rule = sites_strategy(walker->sites, unwound->strategy)->certain;
		for (size_t i = 0; i < rule->count; i++) {
			const uint64_t slot = unwound[1].sp + rule->recipes[i].offset;
			uint64_t value;
			if (slot >= unwound->sp && snapshot_read(snapshot, slot, &value))
				registers_set(registers, rule->recipes[i].target, value);
		}
	}
	registers->known &= machine->preserved;
	registers_set(registers, machine->pc, walker->saved_pc);
	registers_set(registers, machine->sp, last->sp);
	walker->current.interrupted = false;
}

static bool is_conclusive(struct ending ending)
{
	return ending.stop == STOP_NONE || ending.stop == STOP_TRUNCATED;
}

static struct ending follow_strategy(struct walker *walker, const struct strategy *strategy,
				     struct frame_state *caller)
{
	const size_t depth = walker->walk->frames.count;
	const struct guess guess = {
		.sites = walker->sites,
		.snapshot = walker->snapshot,
		.strategy = strategy,
		.callee = &walker->current,
		.fp_trusted = walker->guess_depth && walker->guess_depth == depth - 1,
		.may_skip = &walker->may_skip,
	};
	struct ending ending = guess_by_rule(&guess, caller);
	if (strategy->certain)
		return ending.stop == STOP_NONE ? ending
						: apply_rule(walker->snapshot, strategy->certain,
							     &walker->current, caller);
	if (ending.stop != STOP_NONE && strategy->may_be_outermost)
		return stopped(STOP_COMPLETE);
	if (ending.stop != STOP_NONE && strategy->fallback_stop == STOP_STACK_SWITCH)
		return stopped(STOP_STACK_SWITCH);
	if (!is_conclusive(ending) && strategy->may_be_starter)
		ending = guess_by_root(&guess, caller);
	if (!is_conclusive(ending) && strategy->fallback_stop != STOP_BAD_FRAME)
		ending = guess_by_frame_pointer(&guess, caller);
	if (ending.stop == STOP_NONE) {
		walker->guess_depth = depth;
		walker->stop_without_guess = strategy->fallback_stop;
	}
	return ending;
}

static struct strategy strategy_of_last_frame(const struct walker *walker)
{
	const struct snapshot *snapshot = walker->snapshot;
	struct sites *sites = walker->sites;
	const struct unwound_frame *last = last_frame(walker);
	const struct strategy *usual = sites_strategy(sites, last->strategy);
	if (likely(!usual->needs_time))
		return *usual;
	const struct frame *frame = &sites->setup.dict->frames.items[last->frame];
	const struct code_point point = { snapshot->machine, frame->module,
					  frame->flags & FRAME_RETURN ? ARRIVAL_RETURN
								      : ARRIVAL_INTERRUPTED,
					  frame->offset };
	return strategy_choose(sites->setup.images, &sites->store, &point, snapshot->time);
}

static struct ending unwind_frames(struct walker *walker)
{
	for (;;) {
		struct ending ending = walker->snapshot->machine->word_size == 8
					       ? take_shortcuts(walker, 8)
					       : take_shortcuts(walker, 4);
		if (ending.stop != STOP_NONE)
			return ending;
		catch_up(walker);
		struct frame_state caller;
		const struct strategy strategy = strategy_of_last_frame(walker);
		ending = follow_strategy(walker, &strategy, &caller);
		if (ending.stop != STOP_NONE)
			return ending;
		walker->current = caller;
		walker->current_index = walker->walk->frames.count;
	}
}

/* A zero return address ends a stack by convention, but a wrong guess often finds one too. */
static bool went_wrong(const struct walker *walker, struct ending ending)
{
	if (ending.stop != STOP_COMPLETE)
		return ending.stop == STOP_BAD_FRAME;
	const struct strategy *strategy =
		sites_strategy(walker->sites, last_frame(walker)->strategy);
	return !strategy->may_be_outermost && !(strategy->certain && strategy->certain->outermost);
}

static void fast_walk(struct engine *base, const struct snapshot *snapshot, size_t depth_limit,
		      struct walk *walk)
{
	struct fast_engine *engine = (struct fast_engine *)base;
	sites_tidy(&engine->sites);
	struct walker walker = {
		.sites = &engine->sites,
		.snapshot = snapshot,
		.walk = walk,
		.depth_limit = depth_limit,
		.loop_limit = snapshot_most_frames(snapshot),
		.current = { .registers = snapshot->registers, .interrupted = true },
	};
	vec_reserve(&walk->frames, walker.loop_limit);

	struct ending ending = unwind_frames(&walker);
	const uint64_t misses = engine->sites.misses - base->cache_misses;
	base->cache_misses += misses;
	base->cache_hits += walk->frames.count > misses ? walk->frames.count - misses : 0;

	if (walker.guess_depth && walk->frames.count - walker.guess_depth <= GUESS_PROBATION &&
	    went_wrong(&walker, ending)) {
		walk->frames.count = walker.guess_depth;
		ending = stopped(walker.stop_without_guess);
	}
	walk->stop =
		ending.stop == STOP_COMPLETE && walker.may_skip ? STOP_HIDDEN_CALLER : ending.stop;
	walk->stack_needed = ending.stack_needed;
}

static bool fast_handles(enum arch arch)
{
	return machine_for(arch);
}

static struct engine *fast_create(const struct engine_setup *setup)
{
	struct fast_engine *engine = xcalloc(1, sizeof(*engine));
	engine->base.type = &engine_fast;
	sites_init(&engine->sites, setup);
	return &engine->base;
}

static void fast_destroy(struct engine *base)
{
	struct fast_engine *engine = (struct fast_engine *)base;
	sites_release(&engine->sites);
	free(engine);
}

const struct engine_type engine_fast = {
	.name = "fast",
	.handles = fast_handles,
	.create = fast_create,
	.destroy = fast_destroy,
	.walk = fast_walk,
};
