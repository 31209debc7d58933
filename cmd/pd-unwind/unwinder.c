#include "cmd/pd-unwind/unwinder.h"

#include <inttypes.h>
#include <stdio.h>

#include "cmd/pd-unwind/chain/chain.h"
#include "cmd/pd-unwind/cures.h"
#include "cmd/pd-unwind/fast/link_register.h"
#include "cmd/pd-unwind/stitch.h"
#include "cmd/pd-unwind/verify.h"
#include "common/base/clock.h"

struct counts {
	uint64_t samples, unwound, chains, frames, nanoseconds;
	uint64_t stops[STOP_REASON_COUNT];
	uint64_t unhandled[ARCH_COUNT];
};

/* All that is remembered about a stack of the input, so that a sample costs one cache miss. */
struct known_stack {
	uint32_t epoch; /* the high half of its serial */
	uint32_t depth_written : 23; /* under that serial; 0 if it has not been */
	uint32_t written_mended : 1;
	/* What chain_check() made of it, if the depth is not 0. */
	uint32_t stop_before : 4, checked_stop : 4;
	uint32_t checked_depth;
	struct chain_gaps gaps;
};

struct unwinder {
	struct dictionary *dict;
	const struct unwind_options *options;
	struct finder *finder;
	struct images *images;
	struct engine *engine;
	struct sites chain_sites;
	struct links *links;
	struct verifier *verifier;
	struct stitcher *stitcher;
	uint64_t samples_stitched_over;
	struct walk walk;
	VEC(frame_id) frames;
	VEC(struct known_stack) known_stacks; /* by the low half of the serial */
	struct cures cures;
	struct counts counts;
};

struct unwinder *unwinder_new(struct dictionary *dict, const struct search_paths *paths,
			      const struct unwind_options *options)
{
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));
	unwinder->dict = dict;
	unwinder->options = options;
	unwinder->finder = finder_new(dict, paths);
	unwinder->images = images_new(dict, unwinder->finder);

	const struct engine_setup setup = { dict, unwinder->images, options->caching };
	unwinder->engine = options->engine->create(&setup);
	sites_init(&unwinder->chain_sites, &setup);
	unwinder->links = links_new(dict, unwinder->images);
	if (options->verify)
		unwinder->verifier = verifier_new(options->engine, options->verify, &setup);
	if (options->stitch)
		unwinder->stitcher = stitcher_new(dict, options->max_stack);
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	stitcher_free(unwinder->stitcher);
	verifier_free(unwinder->verifier);
	sites_release(&unwinder->chain_sites);
	links_free(unwinder->links);
	unwinder->engine->type->destroy(unwinder->engine);
	images_free(unwinder->images);
	finder_free(unwinder->finder);
	vec_release(&unwinder->walk.frames);
	vec_release(&unwinder->frames);
	vec_release(&unwinder->known_stacks);
	cures_release(&unwinder->cures);
	free(unwinder);
}

static const struct frame *frame_of(const struct unwinder *unwinder, frame_id frame)
{
	return &unwinder->dict->frames.items[frame];
}

static uint32_t kernel_depth(const struct unwinder *unwinder, const struct stack *stack)
{
	uint32_t depth = 0;
	while (depth < stack->depth &&
	       frame_of(unwinder, stack->frames[depth])->flags & FRAME_KERNEL)
		depth++;
	return depth;
}

/* Gives the sample a stack of `depth` frames that starts with `kept` of its own. */
static frame_id *renew_stack(struct unwinder *unwinder, struct sample *sample, uint32_t kept,
			     uint32_t depth)
{
	vec_reserve(&unwinder->frames, depth);
	if (kept)
		memcpy(unwinder->frames.items, sample->stack.frames, kept * sizeof(frame_id));
	sample->stack = (struct stack){ .frames = unwinder->frames.items, .depth = depth };
	return unwinder->frames.items;
}

static void run_engines(struct unwinder *unwinder, const struct sample *sample,
			const struct snapshot *snapshot, size_t depth_limit)
{
	const uint64_t start = unwinder->options->stats ? clock_nanoseconds() : 0;
	engine_walk(unwinder->engine, snapshot, depth_limit, &unwinder->walk);
	if (unwinder->options->stats)
		unwinder->counts.nanoseconds += clock_nanoseconds() - start;
	unwinder->counts.frames += unwinder->walk.frames.count;
	if (unwinder->verifier)
		verifier_check(unwinder->verifier, sample, snapshot, depth_limit, &unwinder->walk);
}

/* Midway through exec, the registers are those of a program whose memory has gone. Any other thread
 * without stack bytes is faulting in a new page of stack, which is no system call. */
static bool user_context_is_gone(struct unwinder *unwinder, const struct snapshot *snapshot)
{
	if (snapshot->stack_size)
		return false;
	const struct machine *machine = snapshot->machine;
	const uint64_t pc = snapshot->registers.values[machine->pc];
	const struct mapping *map = addrspace_find(snapshot->space, pc);
	if (!map)
		return true;
	const struct image *image = images_find(unwinder->images, map->module, machine);
	const uint64_t offset = pc - map->start + map->offset;
	return image && (machine_call_before(machine, &image->code, offset) == FLOW_SYSTEM_CALL ||
			 machine_call_before(machine, &image->code, offset | machine->mode_bit) ==
				 FLOW_SYSTEM_CALL);
}

/* An earlier run may have had binaries that this one lacks. */
static bool earlier_run_did_better(const struct sample *sample, uint32_t kernel,
				   const struct walk *walk)
{
	if (sample->stop == STOP_NONE || walk->stop == STOP_COMPLETE)
		return false;
	const size_t depth = kernel + walk->frames.count;
	return sample->stack.depth > depth ||
	       (sample->stack.depth == depth && walk->stop == STOP_NO_BINARY);
}

static void unwind(struct unwinder *unwinder, struct sample *sample,
		   const struct snapshot *snapshot)
{
	const uint32_t kernel = kernel_depth(unwinder, &sample->stack);
	if (kernel && user_context_is_gone(unwinder, snapshot)) {
		renew_stack(unwinder, sample, kernel, kernel);
		sample->stop = STOP_COMPLETE;
		sample->stack_needed = 0;
		return;
	}

	const size_t max_stack = unwinder->options->max_stack;
	run_engines(unwinder, sample, snapshot, max_stack > kernel ? max_stack - kernel : 1);
	const struct walk *walk = &unwinder->walk;
	if (earlier_run_did_better(sample, kernel, walk))
		return;

	/* Precise events give an address a little before the one in the registers. */
	const uint32_t kept = kernel ? kernel : 1;
	frame_id *frames = renew_stack(unwinder, sample, kept, kernel + walk->frames.count);
	for (size_t i = kept - kernel; i < walk->frames.count; i++)
		frames[kernel + i] = walk->frames.items[i].frame;
	sample->stop = walk->stop;
	/* The kernel's copy also ends at a page that has not been touched. */
	const bool asked_for_enough =
		walk->stack_needed && walk->stack_needed <= sample->user.stack_limit;
	sample->stack_needed = asked_for_enough ? STACK_OUT_OF_REACH : walk->stack_needed;

	if (walk->stop == STOP_NO_BINARY)
		images_miss(unwinder->images,
			    frame_of(unwinder, frames[sample->stack.depth - 1])->module);
	if (unwinder->stitcher && sample->stack.depth <= max_stack)
		stitcher_learn(unwinder->stitcher, unwinder->counts.samples - 1, sample, walk);
}

/* The stack may be our own already. */
static void insert_after(struct unwinder *unwinder, struct sample *sample, uint32_t at,
			 frame_id caller)
{
	const uint32_t depth = sample->stack.depth;
	const bool is_own = sample->stack.frames == unwinder->frames.items;
	frame_id *frames = renew_stack(unwinder, sample, is_own ? 0 : depth, depth + 1);
	memmove(frames + at + 2, frames + at + 1, (depth - at - 1) * sizeof(frame_id));
	frames[at + 1] = caller;
}

/* For a sample that has registers but no stack bytes. True if it gained a frame. */
static bool mend_recorded_chain(struct unwinder *unwinder, struct sample *sample,
				const struct snapshot *snapshot)
{
	const struct stack old = sample->stack;
	const uint32_t kept = kernel_depth(unwinder, &old) + 1;
	if (kept > old.depth || sample->stop == STOP_NONE)
		return false;
	const frame_id caller =
		link_register_caller(&unwinder->chain_sites, snapshot, old.frames[kept - 1],
				     kept < old.depth ? old.frames[kept] : 0);
	if (caller)
		insert_after(unwinder, sample, kept - 1, caller);
	return caller;
}

/* Nothing is known of a stack without a serial. */
static inline struct known_stack *recall(struct unwinder *unwinder, const struct stack *stack)
{
	struct known_stack *known = vec_at(&unwinder->known_stacks, (uint32_t)stack->serial);
	if (!stack->serial || known->epoch != stack->serial >> 32)
		*known = (struct known_stack){ .epoch = stack->serial >> 32 };
	return known;
}

/* Returns what chain_check() did. */
static inline struct chain_gaps check_once(struct unwinder *unwinder, struct sample *sample,
					   bool has_leaf_caller)
{
	struct known_stack *known = recall(unwinder, &sample->stack);
	if (!known->checked_depth || known->stop_before != sample->stop) {
		known->stop_before = sample->stop;
		known->gaps = chain_check(unwinder->links, sample, has_leaf_caller);
		known->checked_depth = sample->stack.depth;
		known->checked_stop = sample->stop;
	}
	sample->stack.depth = known->checked_depth; /* keep_serial() sees to the serial */
	sample->stop = known->checked_stop;
	return known->gaps;
}

/* True if that gave it frames. */
static inline bool check_recorded_chain(struct unwinder *unwinder, struct sample *sample,
					bool has_leaf_caller)
{
	if (!(sample->has & SAMPLE_HAS_FP_CHAIN))
		return false;
	const struct chain_gaps gaps = check_once(unwinder, sample, has_leaf_caller);
	const bool mended = gaps.above_leaf || gaps.above_switch;
	if (gaps.above_switch)
		insert_after(unwinder, sample, gaps.switch_at, gaps.above_switch);
	if (gaps.above_leaf)
		insert_after(unwinder, sample, kernel_depth(unwinder, &sample->stack),
			     gaps.above_leaf);
	/* A later run could not tell that frame from the kernel's. */
	if (has_leaf_caller || mended)
		sample->has &= ~SAMPLE_HAS_FP_CHAIN;
	unwinder->counts.chains++;
	if (sample->stop >= STOP_NO_FRAME_POINTER)
		unwinder->counts.stops[sample->stop]++;
	return mended;
}

static void limit_depth(struct sample *sample, size_t max_stack)
{
	if (sample->stack.depth <= max_stack)
		return;
	sample->stack.depth = max_stack;
	sample->stack.serial = 0;
	sample->stop = STOP_TRUNCATED;
	sample->stack_needed = 0;
}

/* True if a later run might do more with the sample's user state. */
static bool use_user_state(struct unwinder *unwinder, struct sample *sample)
{
	const struct user_state *user = &sample->user;
	const struct machine *machine = machine_for(user->arch);
	const bool has_copy = user->stack_size || user->stack_limit;
	if (!machine || (has_copy && !unwinder->engine->type->handles(user->arch))) {
		unwinder->counts.unhandled[machine ? user->arch : ARCH_OTHER] += has_copy;
		return true;
	}

	struct snapshot snapshot;
	snapshot_take(&snapshot, machine, sample);
	if (!has_copy || !registers_know(&snapshot.registers, machine->pc) ||
	    !registers_know(&snapshot.registers, machine->sp)) {
		check_recorded_chain(unwinder, sample,
				     mend_recorded_chain(unwinder, sample, &snapshot));
		limit_depth(sample, unwinder->options->max_stack);
		return false;
	}
	unwind(unwinder, sample, &snapshot);
	sample->has &= ~SAMPLE_HAS_FP_CHAIN;
	limit_depth(sample, unwinder->options->max_stack);
	unwinder->counts.unwound++;
	unwinder->counts.stops[sample->stop]++;
	return sample->stop != STOP_COMPLETE;
}

/* Most chains are cut, and each always at one place. With its serial, the writer need not look at
 * the frames again. */
static void keep_serial(struct unwinder *unwinder, const struct stack *read, struct stack *now,
			bool mended)
{
	if (now->frames != read->frames && !mended)
		return;
	struct known_stack *known = recall(unwinder, read);
	if (!known->depth_written) {
		known->depth_written = now->depth;
		known->written_mended = mended;
	}
	const bool is_same = known->depth_written == now->depth && known->written_mended == mended;
	now->serial = is_same ? read->serial : 0;
}

void unwinder_apply(struct unwinder *unwinder, struct sample *sample)
{
	const struct stack read = sample->stack;
	bool mended = false;
	unwinder->counts.samples++;
	if (!(sample->has & SAMPLE_HAS_USER_STATE)) {
		mended = check_recorded_chain(unwinder, sample, false);
		limit_depth(sample, unwinder->options->max_stack);
	} else if (!use_user_state(unwinder, sample) || !unwinder->options->keep_stack) {
		sample->has &= ~SAMPLE_HAS_USER_STATE;
	}
	keep_serial(unwinder, &read, &sample->stack, mended);
	if (sample->stop > STOP_TRUNCATED)
		cures_see(&unwinder->cures, unwinder->dict, sample);
}

void unwinder_finish(struct unwinder *unwinder)
{
	struct dictionary *dict = unwinder->dict;
	const struct counts *counts = &unwinder->counts;
	images_update_notes(unwinder->images);
	cures_write_notes(&unwinder->cures, dict, unwinder->images);
	if (unwinder->links->met_unchecked_jit)
		dictionary_add_note(
			dict, NOTE_HINT, 0, 0,
			"a chain of frame pointers skips the caller of any JIT function that keeps none, and only a jitdump file or `--call-graph dwarf` would show that");
	finder_finish(unwinder->finder);

	uint64_t seen = counts->unwound;
	for (size_t arch = 0; arch < ARCH_COUNT; arch++)
		seen += counts->unhandled[arch];
	if (seen) /* the samples that an earlier run left have all been tried again */
		dictionary_drop_notes(dict, NOTE_NOT_UNWOUND, NULL, NULL);
	if (counts->unhandled[ARCH_OTHER])
		dictionary_add_note(
			dict, NOTE_NOT_UNWOUND, 0, counts->unhandled[ARCH_OTHER],
			"samples keep their recorded call chains, since their architecture cannot be unwound; record with `perf record -g`");
	for (enum arch arch = ARCH_OTHER + 1; arch < ARCH_COUNT; arch++) {
		if (!counts->unhandled[arch])
			continue;
		dictionary_add_note(
			dict, NOTE_NOT_UNWOUND, 0, counts->unhandled[arch],
			"%s samples were not unwound, since the %s engine cannot; use `pd-unwind --engine fast`",
			arch_name(arch), unwinder->engine->type->name);
	}
}

struct hook unwinder_guard(struct unwinder *unwinder)
{
	return finder_guard(unwinder->finder);
}

void unwinder_stitch(struct unwinder *unwinder, struct sample *sample)
{
	if (!stitcher_complete(unwinder->stitcher, unwinder->samples_stitched_over++, sample))
		return;
	unwinder->counts.stops[STOP_TRUNCATED]--;
	unwinder->counts.stops[STOP_STITCHED]++;
}

static void print_count(const char *name, uint64_t count)
{
	fprintf(stderr, "%s\t%" PRIu64 "\n", name, count);
}

void unwinder_report(struct unwinder *unwinder)
{
	const struct counts *counts = &unwinder->counts;
	if (unwinder->verifier)
		verifier_report(unwinder->verifier);
	if (!unwinder->options->stats)
		return;
	print_count("samples", counts->samples);
	print_count("unwound", counts->unwound);
	print_count("frames", counts->frames);
	print_count("cache-hits", unwinder->engine->cache_hits);
	print_count("cache-misses", unwinder->engine->cache_misses);
	for (enum stop_reason stop = STOP_COMPLETE; stop <= STOP_STITCHED; stop++)
		print_count(stop_reason_name(stop), counts->stops[stop]);
	fprintf(stderr, "ns-per-frame\t%.1f\n",
		counts->frames ? (double)counts->nanoseconds / counts->frames : 0.0);
	print_count("chains", counts->chains);
	for (enum stop_reason stop = STOP_NO_FRAME_POINTER; stop < STOP_REASON_COUNT; stop++)
		print_count(stop_reason_name(stop), counts->stops[stop]);
}
