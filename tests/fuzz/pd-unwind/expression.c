/* The input is a machine, 64 bytes of stack, and operations as libdw would have parsed them. */
#include "cmd/pd-unwind/fast/expression.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor in = cursor_over(data, size);
	struct snapshot snapshot = { .stack_size = 64 };
	snapshot.machine = cursor_u8(&in) & 1 ? &machine_i386 : &machine_x86_64;
	snapshot.stack = cursor_take(&in, snapshot.stack_size);
	if (!snapshot.stack)
		return 0;
	for (unsigned reg = 0; reg < 8; reg++)
		registers_set(&snapshot.registers, reg, 8 * reg);

	Dwarf_Op ops[UINT8_MAX];
	size_t count = 0;
	for (; in.left && count < ARRAY_SIZE(ops); count++) {
		ops[count] = (Dwarf_Op){ .atom = cursor_u8(&in), .offset = count };
		const int32_t small = signed_bits_of(cursor_u8(&in), 0, 8);
		ops[count].number = ops[count].number2 =
			small == INT8_MAX ? cursor_u64(&in) : (uint64_t)small;
	}
	const uint64_t cfa = 32;
	const struct expression_inputs inputs = { &snapshot, &snapshot.registers, &cfa };
	uint64_t result;
	expression_run(ops, count, &inputs, &result);
	return 0;
}
