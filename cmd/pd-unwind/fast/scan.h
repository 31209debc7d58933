/* Works out a rule from the code itself, for the places that have no table: PLT stubs, start
 * files, assembler. It follows the code forward to a return, and sees what is taken off the stack
 * on the way. The result is likely, not certain, so the address that it yields must be checked. */
#ifndef PD_UNWIND_SCAN_H
#define PD_UNWIND_SCAN_H
#include "cmd/pd-unwind/machines/machine.h"

struct scan {
	bool found;
	bool passed_calls; /* which may not return, so the rule is less sure */
	/* Some way leads to a call and then straight to a system call, as where a thread starts. */
	bool starts_thread;
	struct rule rule;
};

/* `after_call` is set for a return address. */
void scan_code(const struct machine *machine, const struct code *code, uint64_t place,
	       bool after_call, struct scan *out);

/* Whether the code runs from `entry` straight to `place`. */
bool scan_runs_to(const struct machine *machine, const struct code *code, uint64_t entry,
		  uint64_t place);

/* Whether the function is about to point the frame pointer at its own frame. */
bool scan_will_set_frame_pointer(const struct machine *machine, const struct code *code,
				 uint64_t place);

#endif
