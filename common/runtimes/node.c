/* Node.js, whose compiler is V8. */
#include "common/runtimes/runtime.h"

const struct runtime runtime_node = {
	.name = "node",
	.files = (const char *const[]){ "node", "nodejs", "libnode.so*", NULL },
	.for_names = "run node with --perf-basic-prof --interpreted-frames-native-stack",
	.for_times = "run node with --perf-prof",
	.for_stacks = "run node with --perf-prof, under perf record -k mono",
	.keeps_frame_pointers = true,
};
