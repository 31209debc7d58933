#include "cmd/pd-unwind/machines/machine.h"

/* Without prefixes, which change nothing about where an instruction ends. */
#define LONGEST_CALL 7

const struct machine *machine_for(enum arch arch)
{
	static const struct machine *const machines[ARCH_COUNT] = {
		[ARCH_X86_64] = &machine_x86_64,
		[ARCH_I386] = &machine_i386,
		[ARCH_AARCH64] = &machine_aarch64,
		[ARCH_ARM] = &machine_arm,
	};
	return arch < ARCH_COUNT ? machines[arch] : NULL;
}

const struct machine *machine_of_elf(uint16_t elf_machine)
{
	for (enum arch arch = ARCH_OTHER + 1; arch < ARCH_COUNT; arch++)
		if (machine_for(arch)->elf_machine == elf_machine)
			return machine_for(arch);
	return NULL;
}

void machine_decode(const struct machine *machine, const struct code *code, uint64_t place,
		    struct instruction *out)
{
	out->flow = FLOW_UNKNOWN;
	out->size = out->effect_count = 0;
	out->target = 0;
	machine->decode(code, place, out);
}

enum flow machine_call_before(const struct machine *machine, const struct code *code,
			      uint64_t place)
{
	const unsigned stride = machine->has_link_register ? 2 : 1;
	enum flow found = FLOW_UNKNOWN;
	for (unsigned size = 2; size <= LONGEST_CALL; size += stride) {
		struct instruction before;
		machine_decode(machine, code, place - size, &before);
		if (before.size != size)
			continue;
		if (before.flow == FLOW_CALL || before.flow == FLOW_INDIRECT_CALL)
			return before.flow;
		if (before.flow == FLOW_SYSTEM_CALL)
			found = before.flow;
	}
	return found;
}

bool machine_is_thread_exit(const struct machine *machine, const struct code *code, uint64_t place)
{
	const unsigned nop_size = machine->has_link_register ? 4 : 1;
	struct instruction before, here;
	machine_decode(machine, code, place - nop_size, &before);
	machine_decode(machine, code, place, &here);
	return before.flow == FLOW_PADDING && before.size == nop_size && here.flow == FLOW_CALL &&
	       machine_call_before(machine, code, place) == FLOW_UNKNOWN;
}

bool machine_returns_to(const struct machine *machine, const struct code *code, uint64_t place)
{
	const enum flow before = machine_call_before(machine, code, place);
	struct rule unused;
	return before == FLOW_CALL || before == FLOW_INDIRECT_CALL ||
	       machine->signal_return(code, place, &unused) ||
	       machine_is_thread_exit(machine, code, place);
}

void machine_signal_rule(const struct machine *machine, const uint8_t *order, size_t count,
			 int32_t offset, struct rule *rule)
{
	rule_start(rule, machine->sp, offset, machine->pc);
	rule->signal = true;
	for (size_t i = 0; i < count; i++)
		rule_add(rule, order ? order[i] : i, RECIPE_SAVED, i * machine->word_size);
}
