#include "cmd/pd-unwind/engine/snapshot.h"

/* An address further up than this is a wild one, not part of a large frame. */
#define LARGEST_STACK ((uint64_t)1 << 28)

/* An aarch64 kernel gives processes 39, 42, 47 or 48 bits of address, and a signature takes all the
 * rest. The stack and the libraries lie near the top of whichever it is. */
static uint64_t signed_address_mask(const struct snapshot *snapshot)
{
	static const uint8_t widths[] = { 39, 42, 47 };
	for (size_t i = 0; i < ARRAY_SIZE(widths); i++) {
		const uint64_t top = REGISTER_BIT(widths[i]);
		if (snapshot->stack_address < top && !addrspace_next(snapshot->space, top))
			return top - 1;
	}
	return snapshot->machine->address_mask;
}

void snapshot_take(struct snapshot *snapshot, const struct machine *machine,
		   const struct sample *sample)
{
	const struct user_state *user = &sample->user;
	const uint64_t word_mask = machine->word_size == 8 ? UINT64_MAX : UINT32_MAX;
	const unsigned count =
		machine->from_perf ? machine->from_perf_count : machine->register_count;
	struct registers *registers = &snapshot->registers;

	uint64_t known = 0;
	const uint64_t *value = user->registers;
	for (uint64_t left = user->register_mask & (REGISTER_BIT(count) - 1); left;
	     left &= left - 1, value++) {
		const unsigned recorded = __builtin_ctzll(left);
		const unsigned number =
			machine->from_perf ? machine->from_perf[recorded] : recorded;
		if (number == NO_REGISTER)
			continue;
		registers->values[number] = *value & word_mask;
		known |= REGISTER_BIT(number);
	}
	registers->known = known;

	const bool has_sp = registers_know(registers, machine->sp);
	snapshot->machine = machine;
	snapshot->space = user->space;
	snapshot->pid = sample->pid;
	snapshot->tid = sample->tid;
	snapshot->time = sample->time;
	snapshot->stack = user->stack;
	snapshot->stack_address = has_sp ? registers->values[machine->sp] : 0;
	snapshot->stack_size = has_sp && user->stack ? user->stack_size : 0;
	snapshot->address_mask = machine->arch == ARCH_AARCH64 ? signed_address_mask(snapshot)
							       : machine->address_mask;
}

uint32_t snapshot_size_to_hold(const struct snapshot *snapshot, uint64_t address)
{
	const uint64_t offset = address - snapshot->stack_address;
	return offset < LARGEST_STACK ? offset + snapshot->machine->word_size : 0;
}
