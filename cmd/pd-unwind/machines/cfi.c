#include "cmd/pd-unwind/machines/cfi.h"

#include <dwarf.h>

static bool set_offset(struct recipe *recipe, const struct machine *machine, uint64_t offset)
{
	recipe->offset = (int32_t)offset;
	return machine->word_size == 4 || recipe->offset == (int64_t)offset;
}

static bool set_expression(struct recipe *recipe, enum recipe_kind kind, const Dwarf_Op *ops,
			   size_t count)
{
	recipe->kind = kind;
	recipe->ops = ops;
	recipe->op_count = count;
	return count && count <= UINT8_MAX;
}

static bool read_cfa(Dwarf_Frame *row, const struct machine *machine, struct recipe *cfa)
{
	Dwarf_Op *ops;
	size_t count;
	*cfa = (struct recipe){ 0 };
	if (dwarf_frame_cfa(row, &ops, &count) != 0)
		return false;
	if (count != 1 || ops[0].atom != DW_OP_bregx)
		return set_expression(cfa, RECIPE_EXPRESSION, ops, count);
	cfa->kind = RECIPE_REGISTER;
	cfa->base = ops[0].number;
	return ops[0].number < machine->register_count && set_offset(cfa, machine, ops[0].number2);
}

/* libdw spells the simple kinds of rule as expressions too, in the space that it was lent. */
static bool read_simple_recipe(const Dwarf_Op *ops, size_t count, const struct machine *machine,
			       struct recipe *recipe)
{
	if (ops[0].atom == DW_OP_regx) {
		const bool tracked = ops[0].number < machine->register_count;
		recipe->kind = tracked ? RECIPE_REGISTER : RECIPE_LOST;
		recipe->base = tracked ? ops[0].number : 0;
		return true;
	}
	recipe->kind = ops[count - 1].atom == DW_OP_stack_value ? RECIPE_CFA : RECIPE_SAVED;
	const bool has_offset = count > 1 && ops[1].atom == DW_OP_plus_uconst;
	return set_offset(recipe, machine, has_offset ? ops[1].number : 0);
}

static bool read_register(Dwarf_Frame *row, const struct machine *machine, unsigned number,
			  struct rule *rule)
{
	Dwarf_Op lent[3], *ops;
	size_t count;
	if (dwarf_frame_register(row, (int)number, lent, &ops, &count) != 0)
		return false;
	/* libdw's defaults call some preserved registers undefined, so that is believed only of the
	 * return address. */
	if (!count) {
		rule->outermost |= ops && number == rule->return_register;
		return true;
	}

	struct recipe recipe = { .target = number };
	bool valid;
	if (ops == lent)
		valid = read_simple_recipe(ops, count, machine, &recipe);
	else if (ops[count - 1].atom == DW_OP_stack_value)
		valid = set_expression(&recipe, RECIPE_EXPRESSION, ops, count - 1);
	else
		valid = set_expression(&recipe, RECIPE_SAVED_AT_EXPRESSION, ops, count);
	if (number != machine->sp || recipe.kind != RECIPE_CFA || recipe.offset)
		rule->recipes[rule->count++] = recipe;
	return valid;
}

/* glibc's lazy-binding trampoline for aarch64 leaves out of its frame the pair of registers that
 * the PLT pushed, and so has its return address above the CFA. */
static void include_return_address(const struct machine *machine, struct rule *rule)
{
	const struct recipe *link = rule_recipe(rule, rule->return_register);
	const int32_t pair = 2 * machine->word_size;
	if (machine->arch != ARCH_AARCH64 || rule->signal || rule->cfa.kind != RECIPE_REGISTER ||
	    !link || link->kind != RECIPE_SAVED || link->offset != machine->word_size)
		return;
	rule->cfa.offset = (int32_t)((uint32_t)rule->cfa.offset + pair);
	for (size_t i = 0; i < rule->count; i++)
		if (rule->recipes[i].kind == RECIPE_SAVED)
			rule->recipes[i].offset =
				(int32_t)((uint32_t)rule->recipes[i].offset - pair);
}

static bool read_row(Dwarf_Frame *row, const struct machine *machine, struct rule *rule)
{
	bool signal = false;
	const int return_register = dwarf_frame_info(row, NULL, NULL, &signal);
	if (return_register < 0 || return_register >= machine->register_count)
		return false;
	rule_start(rule, machine->sp, 0, return_register);
	rule->signal = signal;

	/* Scratch registers matter only where a signal left them live. */
	uint64_t wanted = signal ? REGISTER_BIT(machine->register_count) - 1
				 : machine->preserved | REGISTER_BIT(machine->sp) |
					   REGISTER_BIT(return_register);
	for (; wanted; wanted &= wanted - 1)
		if (!read_register(row, machine, __builtin_ctzll(wanted), rule))
			return false;
	if (!rule->outermost && !read_cfa(row, machine, &rule->cfa))
		return false;
	include_return_address(machine, rule);
	return true;
}

enum row cfi_rule(Dwarf_CFI *table, const struct machine *machine, uint64_t address,
		  struct rule *rule)
{
	if (!table)
		return ROW_NONE;
	AUTO_FREE Dwarf_Frame *row = NULL;
	if (dwarf_cfi_addrframe(table, address, &row) != 0) {
		/* libdw keeps its error numbers private. */
		const bool absent = strcmp(dwarf_errmsg(-1), "no matching address range") == 0;
		return absent ? ROW_NONE : ROW_CORRUPT;
	}
	return read_row(row, machine, rule) ? ROW_FOUND : ROW_CORRUPT;
}

bool cfi_row_range(Dwarf_CFI *table, uint64_t address, uint64_t *start, uint64_t *end)
{
	AUTO_FREE Dwarf_Frame *row = NULL;
	return table && dwarf_cfi_addrframe(table, address, &row) == 0 &&
	       dwarf_frame_info(row, start, end, NULL) >= 0;
}
