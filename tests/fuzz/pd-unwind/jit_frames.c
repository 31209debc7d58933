/* The unwinding records of a jitdump file. */
#include "cmd/pd-unwind/runtimes/jit_frames.h"

#include "tests/support/fuzz_frames.h"

#define MOST_FUNCTIONS 8
#define OFFSETS_TRIED 20

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct machine *machine = machine_for(ARCH_X86_64 + size % 4);
	struct jit_file file = { .is_dump = true };
	buffer_add(&file.bytes, data, size);
	jitdump_parse(&file.map, file.bytes.bytes, size);
	for (size_t i = 0; i < file.map.codes.count && i < MOST_FUNCTIONS; i++) {
		const struct jit_function function = { &file, &file.map.codes.items[i],
						       .doubt = JIT_CERTAIN };
		const struct code code = jit_frame_code(machine, function);
		if (code.size > size)
			abort();
		if (may_hold_long_number(data + function.code->frames_at,
					 function.code->frames_size))
			continue;
		struct rule rule;
		for (uint64_t offset = 0; offset < OFFSETS_TRIED; offset += 4)
			if (jit_frame_rule(machine, function, offset, &rule) &&
			    rule.cfa.base >= machine->register_count)
				abort();
	}
	code_map_release(&file.map);
	buffer_release(&file.bytes);
	return 0;
}
