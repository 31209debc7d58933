#include "cmd/pd-unwind/fast/guess.h"

#include "cmd/pd-unwind/fast/jit_record.h"

/* A frame pointer further beyond the stack copy than this is more likely some other pointer. */
#define LARGEST_GUESSED_FRAME ((uint64_t)1 << 20)
#define LARGEST_VDSO_FRAME 256
#define LONGEST_SKIPPED_CHAIN 64
#define MOST_STARTER_WORDS 12

/* What a word would be as a return address. */
enum landing {
	LANDS_NOWHERE, /* not in code, or not after a call */
	LANDS_IN_JIT,
	LANDS_IN_MISSING_FILE,
	LANDS_AFTER_CALL,
};

static enum landing landing_of(const struct guess *guess, uint64_t word, struct code_point *point)
{
	const struct snapshot *snapshot = guess->snapshot;
	const struct engine_setup *setup = &guess->sites->setup;
	const struct mapping *map = addrspace_find(snapshot->space, word & snapshot->address_mask);
	if (!map || !map->executable)
		return LANDS_NOWHERE;
	*point = return_point(snapshot, map, word);
	if (images_jit(setup->images, map->module))
		return LANDS_IN_JIT;
	const struct image *image = images_find(setup->images, map->module, snapshot->machine);
	if (!image || !image->elf)
		return LANDS_IN_MISSING_FILE;
	const uint64_t place = point->offset | (word & snapshot->machine->mode_bit);
	return machine_returns_to(snapshot->machine, &image->code, place) ? LANDS_AFTER_CALL
									  : LANDS_NOWHERE;
}

static enum landing landing_of_word(const struct guess *guess, uint64_t word)
{
	struct code_point unused;
	return landing_of(guess, word, &unused);
}

static uint64_t callee_register(const struct guess *guess, unsigned number)
{
	return guess->callee->registers.values[number];
}

static struct ending refusal(const struct guess *guess)
{
	return (struct ending){ .stop = guess->strategy->fallback_stop };
}

static bool file_is_missing(const struct guess *guess)
{
	return guess->strategy->fallback_stop == STOP_NO_BINARY;
}

static bool in_missing_vdso(const struct guess *guess)
{
	const struct snapshot *snapshot = guess->snapshot;
	if (!file_is_missing(guess))
		return false;
	const uint64_t pc = callee_register(guess, snapshot->machine->pc) & snapshot->address_mask;
	const struct mapping *map = addrspace_find(snapshot->space, pc);
	return map && guess->sites->setup.dict->modules.items[map->module].kind == MODULE_VDSO;
}

static struct ending try_rule(const struct guess *guess, const struct rule *rule,
			      struct frame_state *caller)
{
	const struct ending ending = apply_rule(guess->snapshot, rule, guess->callee, caller);
	if (ending.stop == STOP_TRUNCATED || (ending.stop == STOP_NONE && rule->signal))
		return ending;
	if (ending.stop != STOP_NONE)
		return refusal(guess);
	const uint64_t pc = caller->registers.values[guess->snapshot->machine->pc];
	return landing_of_word(guess, pc) == LANDS_NOWHERE ? refusal(guess) : ending;
}

struct ending guess_by_rule(const struct guess *guess, struct frame_state *caller)
{
	if (guess->strategy->likely)
		return try_rule(guess, guess->strategy->likely, caller);

	const struct snapshot *snapshot = guess->snapshot;
	const struct machine *machine = snapshot->machine;
	const uint64_t used = callee_register(guess, machine->sp) - snapshot->stack_address;
	if (!machine->recognise_vdso_frame || used >= snapshot->stack_size ||
	    !in_missing_vdso(guess))
		return refusal(guess);
	const struct code stack = { snapshot->stack + used, snapshot->stack_size - used };
	const struct registers *live =
		guess->callee->interrupted ? &guess->callee->registers : NULL;
	struct rule rule;
	return machine->recognise_vdso_frame(&stack, live, &rule) ? try_rule(guess, &rule, caller)
								  : refusal(guess);
}

/* Whether the word in `slot` starts a chain of frames that ends at the frame record at `record`,
 * which then belongs to one of them. Return addresses left over from finished calls seldom do. */
static bool leads_to_record(const struct guess *guess, uint64_t slot, uint64_t record)
{
	const struct snapshot *snapshot = guess->snapshot;
	const struct machine *machine = snapshot->machine;
	for (unsigned i = 0; i < LONGEST_SKIPPED_CHAIN && slot < record; i++) {
		uint64_t word;
		struct code_point point;
		if (!snapshot_read(snapshot, slot, &word))
			return false;
		const enum landing landing = landing_of(guess, word, &point);
		if (landing != LANDS_AFTER_CALL)
			return landing == LANDS_IN_MISSING_FILE;
		/* The slot's place in its frame is unknown, or so is the frame's size. */
		const struct site *site = sites_find(guess->sites, &point);
		if (machine->records_float || site->shortcut != SHORTCUT_FROM_SP)
			return site->shortcut != SHORTCUT_OUTERMOST;
		slot += machine->word_size + site->cfa_offset + site->return_offset;
	}
	return slot == record + machine->word_size;
}

/* A function that keeps no frame pointer leaves an older one in the register. The return addresses
 * of the frames between then lie below that record. */
static bool would_skip_callers(const struct guess *guess, uint64_t record)
{
	const struct machine *machine = guess->snapshot->machine;
	for (uint64_t slot = callee_register(guess, machine->sp); slot < record;
	     slot += machine->word_size)
		if (leads_to_record(guess, slot, record))
			return true;
	return false;
}

static bool has_generated_code(const struct guess *guess)
{
	const struct addrspace *space = guess->snapshot->space;
	for (const struct mapping *map = addrspace_next(space, 0); map;
	     map = addrspace_next(space, map->end))
		if (map->executable &&
		    guess->sites->setup.dict->modules.items[map->module].kind == MODULE_JIT)
			return true;
	return false;
}

/* A language runtime's generated code and its assembler stubs keep frame pointers throughout, and
 * their frames are full of stale words, so between them the record is taken on trust. */
static bool is_own_record(const struct guess *guess, uint64_t record, enum landing landing,
			  const struct code_point *point)
{
	const bool missing = file_is_missing(guess) || landing == LANDS_IN_MISSING_FILE;
	if ((!missing && landing == LANDS_IN_JIT) || !would_skip_callers(guess, record))
		return true;
	return !missing &&
	       !sites_strategy(guess->sites, sites_find(guess->sites, point)->strategy)->certain &&
	       has_generated_code(guess);
}

/* In an interrupted function, the link register holds its return address, or else an address inside
 * it that a finished call left. Only in the second case can the frame record be its own. */
static bool link_register_agrees(const struct guess *guess, uint64_t return_address)
{
	const struct snapshot *snapshot = guess->snapshot;
	const struct machine *machine = snapshot->machine;
	if (!machine->has_link_register ||
	    !registers_know(&guess->callee->registers, machine->return_register))
		return true;
	const uint64_t link = callee_register(guess, machine->return_register);
	if (!((link ^ return_address) & snapshot->address_mask))
		return true;
	const enum landing landing = landing_of_word(guess, link);
	return landing == LANDS_NOWHERE || (landing == LANDS_IN_JIT && !file_is_missing(guess));
}

static void start_caller(const struct machine *machine, uint64_t pc, uint64_t sp,
			 struct frame_state *caller)
{
	caller->interrupted = caller->sp_is_least = false;
	registers_set(&caller->registers, machine->pc, pc);
	registers_set(&caller->registers, machine->sp, sp);
}

static struct ending follow_record(const struct guess *guess, const struct record_layout *layout,
				   bool on_trust, struct frame_state *caller)
{
	const struct snapshot *snapshot = guess->snapshot;
	const struct machine *machine = snapshot->machine;
	if (!registers_know(&guess->callee->registers, layout->pointer))
		return refusal(guess);
	const uint64_t sp = callee_register(guess, machine->sp);
	const uint64_t record = callee_register(guess, layout->pointer) + layout->offset;
	const uint64_t return_slot = record + machine->word_size;
	if (record - sp > LARGEST_GUESSED_FRAME || record % machine->word_size)
		return refusal(guess);

	uint64_t saved_fp, return_address;
	if (!snapshot_read(snapshot, record, &saved_fp) ||
	    !snapshot_read(snapshot, return_slot, &return_address))
		return guess->fp_trusted && !file_is_missing(guess)
			       ? ending_at_unreadable(snapshot, sp, return_slot)
			       : refusal(guess);

	struct code_point point;
	const enum landing landing = landing_of(guess, return_address, &point);
	if (landing == LANDS_NOWHERE || !link_register_agrees(guess, return_address) ||
	    !(on_trust || is_own_record(guess, record, landing, &point)))
		return refusal(guess);

	const enum record_owner owner =
		guess->strategy->is_jit
			? jit_record_owner(&guess->sites->setup, snapshot, guess->callee, record)
			: RECORD_IS_OWN;
	if (owner == RECORD_IS_CALLERS)
		return refusal(guess);
	if (owner == RECORD_IS_NOT_PUSHED) {
		caller->registers = guess->callee->registers;
		caller->registers.known &= machine->preserved;
		snapshot_read(snapshot, sp, &return_address);
		start_caller(machine, return_address, sp + machine->word_size, caller);
		return (struct ending){ .stop = STOP_NONE };
	}
	*guess->may_skip |= owner == RECORD_IS_IN_DOUBT;

	caller->registers.known = 0;
	start_caller(machine, return_address, return_slot + machine->word_size, caller);
	registers_set(&caller->registers, layout->pointer, saved_fp);
	caller->sp_is_least = machine->records_float;
	return (struct ending){ .stop = STOP_NONE };
}

/* An interrupted function may have no frame yet, or none at all: it has pushed nothing, or only the
 * frame pointer. */
static bool find_frameless_caller(const struct guess *guess, struct frame_state *caller)
{
	const struct snapshot *snapshot = guess->snapshot;
	const struct machine *machine = snapshot->machine;
	const struct registers *registers = &guess->callee->registers;
	uint64_t sp = registers->values[machine->sp], word;

	if (machine->has_link_register) {
		if (!registers_know(registers, machine->return_register))
			return false;
		word = registers->values[machine->return_register];
	} else {
		if (snapshot_read(snapshot, sp, &word) && registers_know(registers, machine->fp) &&
		    word == registers->values[machine->fp])
			sp += machine->word_size;
		if (!snapshot_read(snapshot, sp, &word))
			return false;
		sp += machine->word_size;
	}
	/* The link register may point into the function itself, unless that has no file. */
	struct code_point point;
	if (landing_of(guess, word, &point) != LANDS_AFTER_CALL)
		return false;
	const struct mapping *here =
		addrspace_find(snapshot->space, registers->values[machine->pc]);
	if (machine->has_link_register && here && here->module == point.module)
		return false;

	caller->registers = *registers;
	caller->registers.known &= machine->preserved;
	start_caller(machine, word, sp, caller);
	caller->sp_is_least = machine->records_float;
	return true;
}

/* Frameless code is common in the vDSO and among generated stubs. In a missing file, a return
 * address on top of the stack is as likely to be a stale one. */
static bool may_be_frameless(const struct guess *guess)
{
	return guess->callee->interrupted && (!file_is_missing(guess) || in_missing_vdso(guess));
}

/* On x86 the kernel builds the vDSO's functions with small frames and frame pointers, so stale
 * words in one mean nothing. Only its system call stub has none, and that pushes three words at
 * most. */
static bool has_vdso_record(const struct guess *guess)
{
	const struct machine *machine = guess->snapshot->machine;
	const struct registers *registers = &guess->callee->registers;
	const uint64_t sp = registers->values[machine->sp];
	if (machine->has_link_register || !in_missing_vdso(guess) ||
	    !registers_know(registers, machine->fp) ||
	    registers->values[machine->fp] - sp > LARGEST_VDSO_FRAME)
		return false;
	uint64_t word;
	for (unsigned i = 0; i <= 3; i++)
		if (snapshot_read(guess->snapshot, sp + i * machine->word_size, &word) &&
		    landing_of_word(guess, word) == LANDS_AFTER_CALL)
			return false;
	return true;
}

/* The function that calls main() never returns, so its code does not show the size of its frame.
 * Whatever else is in that frame was left by its own earlier calls. */
struct ending guess_by_root(const struct guess *guess, struct frame_state *caller)
{
	const struct snapshot *snapshot = guess->snapshot;
	const struct machine *machine = snapshot->machine;
	const uint64_t pc = callee_register(guess, machine->pc) & snapshot->address_mask;
	const module_id own = addrspace_find(snapshot->space, pc)->module;
	uint64_t slot = callee_register(guess, machine->sp), word;
	for (unsigned i = 0; i < MOST_STARTER_WORDS && snapshot_read(snapshot, slot, &word); i++) {
		slot += machine->word_size;
		struct code_point point;
		if (landing_of(guess, word, &point) != LANDS_AFTER_CALL)
			continue;
		const struct site *site = sites_find(guess->sites, &point);
		const struct strategy *found = sites_strategy(guess->sites, site->strategy);
		if (found->may_be_outermost || site->shortcut == SHORTCUT_OUTERMOST) {
			caller->registers.known = 0;
			start_caller(machine, word, slot, caller);
			return (struct ending){ .stop = STOP_NONE };
		}
		if (point.module != own || found->certain)
			break;
	}
	return refusal(guess);
}

struct ending guess_by_frame_pointer(const struct guess *guess, struct frame_state *caller)
{
	const struct machine *machine = guess->snapshot->machine;
	for (size_t i = 0; i < machine->record_count; i++) {
		const struct ending ending =
			follow_record(guess, &machine->records[i], false, caller);
		if (ending.stop != guess->strategy->fallback_stop)
			return ending;
	}
	if (may_be_frameless(guess) && find_frameless_caller(guess, caller))
		return (struct ending){ .stop = STOP_NONE };
	if (has_vdso_record(guess))
		return follow_record(guess, machine->records, true, caller);
	return refusal(guess);
}
