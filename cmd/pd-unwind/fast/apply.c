#include "cmd/pd-unwind/fast/apply.h"

#include "cmd/pd-unwind/fast/expression.h"

struct application {
	const struct snapshot *snapshot;
	const struct rule *rule;
	const struct frame_state *callee;
	uint64_t sp, cfa;
};

struct ending ending_at_unreadable(const struct snapshot *snapshot, uint64_t sp, uint64_t address)
{
	const uint32_t needed = snapshot_size_to_hold(snapshot, address);
	if (needed && address >= sp)
		return (struct ending){ STOP_TRUNCATED, needed };
	/* A signal handler on a stack of its own leads back to one that was not copied. */
	if (!snapshot_size_to_hold(snapshot, sp))
		return (struct ending){ STOP_TRUNCATED, STACK_OUT_OF_REACH };
	return (struct ending){ .stop = STOP_BAD_FRAME };
}

/* Compilers do not bother to say that an epilogue has popped a register. Its old slot is then below
 * the stack pointer or, if it is found through the frame pointer just popped, outside the frame. */
static bool was_popped(const struct application *a, const struct recipe *recipe, uint64_t slot)
{
	if (!a->callee->interrupted || a->rule->signal)
		return false;
	return slot < a->sp || (recipe->kind == RECIPE_SAVED_AT_EXPRESSION && slot >= a->cfa &&
				recipe->target != a->rule->return_register);
}

static enum outcome copy_register(const struct registers *registers, unsigned base, int32_t offset,
				  uint64_t *value)
{
	if (!registers_know(registers, base))
		return OUTCOME_INVALID;
	*value = registers->values[base] + offset;
	return OUTCOME_VALUE;
}

static enum outcome follow(const struct application *a, const struct recipe *recipe,
			   uint64_t *value)
{
	const struct registers *registers = &a->callee->registers;
	if (recipe->kind == RECIPE_LOST)
		return OUTCOME_INVALID;
	if (recipe->kind == RECIPE_REGISTER)
		return copy_register(registers, recipe->base, recipe->offset, value);

	*value = a->cfa + recipe->offset;
	if (recipe->ops) {
		const struct expression_inputs inputs = {
			.snapshot = a->snapshot,
			.registers = registers,
			.cfa = recipe == &a->rule->cfa ? NULL : &a->cfa,
		};
		const enum outcome outcome =
			expression_run(recipe->ops, recipe->op_count, &inputs, value);
		if (outcome != OUTCOME_VALUE)
			return outcome;
	}
	if (recipe->kind == RECIPE_CFA || recipe->kind == RECIPE_EXPRESSION)
		return OUTCOME_VALUE;
	if (was_popped(a, recipe, *value) && recipe->target != a->snapshot->machine->pc)
		return copy_register(registers, recipe->target, 0, value);
	return snapshot_read(a->snapshot, *value, value) ? OUTCOME_VALUE : OUTCOME_UNREADABLE;
}

static struct ending failure(const struct application *a, enum outcome outcome, uint64_t address)
{
	if (outcome == OUTCOME_UNREADABLE)
		return ending_at_unreadable(a->snapshot, a->sp, address);
	return (struct ending){ .stop = STOP_BAD_FRAME };
}

/* Where the stack pointer is in doubt, the frame pointer shows the slot that it was saved in. */
static bool find_cfa_from_record(struct application *a)
{
	const struct machine *machine = a->snapshot->machine;
	const struct registers *registers = &a->callee->registers;
	if (!a->callee->sp_is_least || a->rule->cfa.base != machine->sp)
		return false;
	const struct recipe *fp = rule_recipe(a->rule, machine->fp);
	const struct recipe *link = rule_recipe(a->rule, machine->return_register);
	if (machine->record_count != 1 || !fp || !link || fp->kind != RECIPE_SAVED ||
	    link->offset != fp->offset + machine->word_size ||
	    !registers_know(registers, machine->fp))
		return false;
	const uint64_t cfa = registers->values[machine->fp] - fp->offset;
	if (cfa < a->sp + a->rule->cfa.offset || !snapshot_size_to_hold(a->snapshot, cfa))
		return false;
	a->cfa = cfa;
	return true;
}

/* Stacks grow down, and a function that has made a call has stored something. */
static bool makes_progress(const struct application *a, uint64_t caller_sp)
{
	return a->rule->signal || caller_sp > a->sp ||
	       (caller_sp == a->sp && a->callee->interrupted);
}

struct ending apply_rule(const struct snapshot *snapshot, const struct rule *rule,
			 const struct frame_state *callee, struct frame_state *caller)
{
	const struct machine *machine = snapshot->machine;
	if (rule->outermost)
		return (struct ending){ .stop = STOP_COMPLETE };

	struct application a = { snapshot, rule, callee, callee->registers.values[machine->sp], 0 };
	uint64_t value = 0;
	if (!find_cfa_from_record(&a)) {
		const enum outcome outcome = follow(&a, &rule->cfa, &value);
		if (outcome != OUTCOME_VALUE)
			return failure(&a, outcome, value);
		a.cfa = value;
	}

	*caller =
		(struct frame_state){ .registers = callee->registers, .interrupted = rule->signal };
	struct registers *registers = &caller->registers;
	registers->known &=
		machine->preserved |
		(machine->has_link_register ? REGISTER_BIT(machine->return_register) : 0);
	registers_set(registers, machine->sp, a.cfa);
	for (size_t i = 0; i < rule->count; i++) {
		const struct recipe *recipe = &rule->recipes[i];
		const enum outcome outcome = follow(&a, recipe, &value);
		if (outcome == OUTCOME_VALUE)
			registers_set(registers, recipe->target, value);
		else if (recipe->target == rule->return_register || recipe->target == machine->sp ||
			 (outcome == OUTCOME_UNREADABLE && recipe->kind == RECIPE_SAVED &&
			  value >= a.sp))
			return failure(&a, outcome, value);
		else
			registers->known &= ~REGISTER_BIT(recipe->target);
	}

	if (!registers_know(registers, rule->return_register) ||
	    !makes_progress(&a, registers->values[machine->sp]))
		return (struct ending){ .stop = STOP_BAD_FRAME };
	value = registers->values[rule->return_register];
	/* The call overwrote the caller's own link register. */
	if (!rule->signal)
		registers->known &= ~REGISTER_BIT(machine->return_register);
	registers_set(registers, machine->pc, value);
	return (struct ending){ .stop = STOP_NONE };
}
