/* The input is an address, the size of an exception index, and a file that starts with it. */
#include "cmd/pd-unwind/fast/exidx.h"

#include "cmd/pd-unwind/machines/instruction.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct cursor bytes_at(const void *file, uint64_t address)
{
	return code_at(file, address);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor in = cursor_over(data, size);
	const uint32_t address = cursor_u32(&in), index_size = cursor_u8(&in);
	const struct code file = { in.at, in.left };
	const struct exidx index = { .size = index_size, .bytes_at = bytes_at, .file = &file };
	struct rule rule;
	if (exidx_rule(&index, address, &rule) == ROW_FOUND &&
	    (rule.count > 16 || rule.cfa.base > 15))
		abort();
	return 0;
}
