/* The machine that made-up recordings come from. */
#ifndef PD_FAKE_MACHINE_H
#define PD_FAKE_MACHINE_H
#include "tests/support/fake_recording.h"

#define KERNEL 0xffffffff81000000
#define IN_KERNEL .mode = PERF_RECORD_MISC_KERNEL
#define X86_64_MASK 0xff0fff
#define AARCH64_MASK 0x1ffffffff

/* Maps the kernel, and one program in process 7. */
static inline void add_machine(struct fake *fake)
{
	fake_map(fake, .kernel = true, .start = KERNEL, .offset = KERNEL,
		 .path = "[kernel.kallsyms]_text");
	fake_map(fake, .pid = 7, .start = 0x1000, .path = "/bin/p");
}

#endif
