/* The frames of Go functions, from the program's own table. */
#ifndef PD_UNWIND_GO_FRAMES_H
#define PD_UNWIND_GO_FRAMES_H
#include "cmd/pd-unwind/machines/machine.h"
#include "common/runtimes/go_table.h"

#define GO_CHAIN_CURE                                                                              \
	"Go keeps frame pointers only on x86-64 and AArch64, and not in all its assembly: record with `--call-graph dwarf`"

enum go_role {
	GO_ORDINARY,
	GO_ROOT, /* of a goroutine or a thread */
	GO_SWITCH, /* it may have moved to another stack, and will come back */
	GO_LEAVES_FOR_GOOD, /* whatever called it has gone on elsewhere */
	GO_INJECTED, /* by a signal, so its caller made no call */
};

struct go_frame {
	enum go_role role;
	uint32_t size; /* below the return address, if a call pushes one */
	uint64_t start, end; /* of the function */
};

/* Takes an ELF address. False if `table` is NULL, or does not cover it. */
bool go_frame_at(const struct go_table *table, uint64_t address, struct go_frame *out);
/* False if there is none to be had. That of a switch holds only if the stack is still the same. */
bool go_frame_rule(const struct machine *machine, const struct go_frame *frame, struct rule *rule);

#endif
