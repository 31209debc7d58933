#include "cmd/pd-unwind/fast/expression.h"

#include <dwarf.h>

#define MOST_VALUES 64
#define MOST_OPERATIONS 1000
#define BRANCH_SIZE 3

struct evaluation {
	const struct expression_inputs *inputs;
	uint64_t word_mask;
	uint64_t values[MOST_VALUES];
	size_t depth;
	enum outcome outcome;
	uint64_t unreadable;
};

static void refuse(struct evaluation *e)
{
	if (e->outcome == OUTCOME_VALUE)
		e->outcome = OUTCOME_INVALID;
}

static void push(struct evaluation *e, uint64_t value)
{
	if (e->depth == MOST_VALUES)
		refuse(e);
	else
		e->values[e->depth++] = value & e->word_mask;
}

static uint64_t peek(struct evaluation *e, uint64_t below)
{
	if (below < e->depth)
		return e->values[e->depth - 1 - below];
	refuse(e);
	return 0;
}

static uint64_t pop(struct evaluation *e)
{
	const uint64_t value = peek(e, 0);
	e->depth -= e->depth > 0;
	return value;
}

static int64_t as_signed(const struct evaluation *e, uint64_t value)
{
	return e->word_mask == UINT32_MAX ? (int32_t)value : (int64_t)value;
}

static void push_register(struct evaluation *e, uint64_t number, uint64_t offset)
{
	if (registers_know(e->inputs->registers, number))
		push(e, e->inputs->registers->values[number] + offset);
	else
		refuse(e);
}

static void dereference(struct evaluation *e, uint64_t size)
{
	const uint64_t address = pop(e);
	uint64_t value;
	if (!size || size > 8 || e->outcome != OUTCOME_VALUE) {
		refuse(e);
	} else if (snapshot_read(e->inputs->snapshot, address, &value)) {
		push(e, value & (UINT64_MAX >> (64 - 8 * size)));
	} else {
		e->outcome = OUTCOME_UNREADABLE;
		e->unreadable = address;
	}
}

/* Moves the top value below the `count` - 1 that were under it. */
static void rotate(struct evaluation *e, size_t count)
{
	if (e->depth < count) {
		refuse(e);
		return;
	}
	uint64_t *lowest = &e->values[e->depth - count];
	const uint64_t top = lowest[count - 1];
	memmove(lowest + 1, lowest, (count - 1) * sizeof(*lowest));
	*lowest = top;
}

static uint64_t combine(struct evaluation *e, uint8_t atom, uint64_t a, uint64_t b)
{
	const int64_t signed_a = as_signed(e, a), signed_b = as_signed(e, b);
	switch (atom) {
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_div:
		if (!b)
			break;
		return signed_b == -1 ? -a : (uint64_t)(signed_a / signed_b);
	case DW_OP_mod:
		if (!b)
			break;
		return a % b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_shra:
		return signed_a >> (b < 64 ? b : 63);
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return signed_a < signed_b;
	case DW_OP_le:
		return signed_a <= signed_b;
	case DW_OP_gt:
		return signed_a > signed_b;
	case DW_OP_ge:
		return signed_a >= signed_b;
	default:
		break;
	}
	refuse(e);
	return 0;
}

static void execute(struct evaluation *e, const Dwarf_Op *op)
{
	uint64_t top;
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push(e, op->atom - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_consts:
		push(e, op->number);
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(e, op->atom - DW_OP_breg0, op->number);
		break;
	case DW_OP_bregx:
		push_register(e, op->number, op->number2);
		break;
	case DW_OP_call_frame_cfa:
		if (e->inputs->cfa)
			push(e, *e->inputs->cfa);
		else
			refuse(e);
		break;
	case DW_OP_deref:
	case DW_OP_deref_size:
		dereference(e, op->atom == DW_OP_deref ? 8 : op->number);
		break;
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		push(e, peek(e, op->atom == DW_OP_pick ? op->number : op->atom == DW_OP_over));
		break;
	case DW_OP_drop:
		pop(e);
		break;
	case DW_OP_swap:
	case DW_OP_rot:
		rotate(e, op->atom == DW_OP_swap ? 2 : 3);
		break;
	case DW_OP_abs:
		top = pop(e);
		push(e, as_signed(e, top) < 0 ? -top : top);
		break;
	case DW_OP_neg:
		push(e, -pop(e));
		break;
	case DW_OP_not:
		push(e, ~pop(e));
		break;
	case DW_OP_plus_uconst:
		push(e, pop(e) + op->number);
		break;
	case DW_OP_nop:
		break;
	default:
		top = pop(e);
		push(e, combine(e, op->atom, pop(e), top));
	}
}

/* A branch counts in bytes. One that goes past the last operation ends the expression. */
static size_t branch_target(struct evaluation *e, const Dwarf_Op *ops, size_t count, size_t from)
{
	const uint64_t offset = ops[from].offset + BRANCH_SIZE + (int16_t)ops[from].number;
	for (size_t i = 0; i < count; i++)
		if (ops[i].offset == offset)
			return i;
	if ((int64_t)offset <= (int64_t)ops[count - 1].offset)
		refuse(e);
	return count;
}

enum outcome expression_run(const Dwarf_Op *ops, size_t count,
			    const struct expression_inputs *inputs, uint64_t *result)
{
	struct evaluation e = {
		.inputs = inputs,
		.word_mask = inputs->snapshot->machine->word_size == 8 ? UINT64_MAX : UINT32_MAX,
	};
	for (size_t at = 0, operations = 0; at < count && e.outcome == OUTCOME_VALUE;
	     operations++) {
		const uint8_t atom = ops[at].atom;
		if (operations == MOST_OPERATIONS)
			refuse(&e);
		else if (atom == DW_OP_skip || atom == DW_OP_bra)
			at = atom == DW_OP_skip || pop(&e) ? branch_target(&e, ops, count, at)
							   : at + 1;
		else
			execute(&e, &ops[at++]);
	}
	*result = e.outcome == OUTCOME_UNREADABLE ? e.unreadable : pop(&e);
	return e.outcome;
}
