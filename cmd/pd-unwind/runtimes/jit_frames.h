/* The frames of generated code, from what its runtime has written about it. */
#ifndef PD_UNWIND_JIT_FRAMES_H
#define PD_UNWIND_JIT_FRAMES_H
#include "cmd/pd-unwind/machines/machine.h"
#include "common/jit/jit_files.h"

/* These take a function that was found. */

/* Its instructions, from a jitdump or because all of its kind are alike. Empty if neither. */
struct code jit_frame_code(const struct machine *machine, struct jit_function function);
/* From the unwinding record of a jitdump. `offset` is in the function. */
bool jit_frame_rule(const struct machine *machine, struct jit_function function, uint64_t offset,
		    struct rule *rule);

#endif
