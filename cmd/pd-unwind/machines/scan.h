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
	bool ran_out; /* of instructions to follow */
	struct rule rule;
};

/* `after_call` is set for a return address. */
void scan_code(const struct machine *machine, const struct code *code, uint64_t place,
	       bool after_call, struct scan *out);

/* Unrolled code is too long to follow to its end from every address. So it is followed from a few
 * places, and the rest only as far as the next of those. A zeroed one knows of none. */
struct far_scans {
	struct pairmap by_place; /* to 1 + an index in `results` */
	VEC(struct scan) results;
};

void far_scans_release(struct far_scans *far);
/* As scan_code(), but for code of any usual length. The code must outlast `far`. */
void scan_long_code(const struct machine *machine, const struct code *code, uint64_t place,
		    bool after_call, struct far_scans *far, struct scan *out);

/* Whether the code runs from `entry` straight to `place`. */
bool scan_runs_to(const struct machine *machine, const struct code *code, uint64_t entry,
		  uint64_t place);

/* Whether the function is about to point the frame pointer at its own frame. */
bool scan_will_set_frame_pointer(const struct machine *machine, const struct code *code,
				 uint64_t place);
/* That, or whether it is about to return and has restored its caller's already. */
bool scan_lacks_frame_pointer(const struct machine *machine, const struct code *code,
			      uint64_t place);
/* Whether a return address follows an indirect call whose result goes straight into another call,
 * as in exit(main()). */
bool scan_passes_result_on(const struct machine *machine, const struct code *code, uint64_t place);

#endif
