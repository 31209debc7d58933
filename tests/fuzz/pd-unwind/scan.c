/* The input is a machine, a place, and machine code. */
#include "cmd/pd-unwind/machines/scan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor in = cursor_over(data, size);
	const uint8_t choice = cursor_u8(&in);
	const uint64_t place = cursor_u8(&in);
	const struct machine *machine = machine_for(ARCH_X86_64 + (choice & 3));
	const struct code code = { in.at, in.left };

	struct scan scan;
	scan_code(machine, &code, place, choice & 4, &scan);
	if (scan.found && scan.rule.cfa.base >= machine->register_count)
		abort();
	struct far_scans far = { 0 };
	scan_long_code(machine, &code, place, choice & 4, &far, &scan);
	scan_long_code(machine, &code, place / 2, choice & 4, &far, &scan);
	far_scans_release(&far);
	scan_lacks_frame_pointer(machine, &code, place);
	scan_passes_result_on(machine, &code, place);
	scan_runs_to(machine, &code, 0, place);
	scan_will_set_frame_pointer(machine, &code, place);
	machine_returns_to(machine, &code, place);
	if (machine->guess_mode)
		machine->guess_mode(&code, place);
	return 0;
}
