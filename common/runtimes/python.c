/* CPython. With -X perf it calls its interpreter through a copy of one short trampoline for each
 * Python function, and names the copies. */
#include "common/runtimes/python.h"

#include <elf.h>

#include "common/base/text.h"
#include "common/runtimes/runtime.h"

#define END_BRANCH "\xf3\x0f\x1e\xfa"
/* sub $8, %rsp; call *%rcx; add $8, %rsp; ret */
#define WITHOUT_FRAME "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3"
/* push %rbp; mov %rsp, %rbp; call *%rcx; pop %rbp; ret */
#define WITH_FRAME "\x55\x48\x89\xe5\xff\xd1\x5d\xc3"

/* The size tells the versions apart. On AArch64 all keep a frame pointer, and need no help. */
static struct cursor known_code(const char *function, uint64_t size, uint16_t elf_machine)
{
	static const char *const TRAMPOLINES[] = { WITHOUT_FRAME, END_BRANCH WITHOUT_FRAME,
						   WITH_FRAME, END_BRANCH WITH_FRAME };
	for (size_t i = 0; i < ARRAY_SIZE(TRAMPOLINES); i++)
		if (elf_machine == EM_X86_64 && size == strlen(TRAMPOLINES[i]) &&
		    starts_with(function, "py::"))
			return cursor_over(TRAMPOLINES[i], size);
	return cursor_over(NULL, 0);
}

const struct runtime runtime_python = {
	.name = "python",
	.files = (const char *const[]){ "python3*", "python", "libpython3*", NULL },
	.for_names = PYTHON_FLAG,
	.for_times = "run Python 3.13 or later with -X perf_jit",
	.for_stacks = PYTHON_FLAG ", and keep the map that it writes",
	.known_code = known_code,
};
