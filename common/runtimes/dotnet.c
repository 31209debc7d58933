/* .NET, which also runs precompiled code from its .dll files. */
#include "common/runtimes/runtime.h"

/* Version 10 gives up its jitdump at the first block of stubs that it cannot read. */
#define WITHOUT_STUBS "DOTNET_PerfMapStubGranularity=4"

const struct runtime runtime_dotnet = {
	.name = "dotnet",
	.files = (const char *const[]){ "libcoreclr.so", "libclrjit.so", "System.*.dll", NULL },
	.for_names = "run .NET with DOTNET_PerfMapEnabled=1",
	.for_times = "run .NET with DOTNET_PerfMapEnabled=1 " WITHOUT_STUBS,
	.for_stacks = "run .NET with DOTNET_PerfMapEnabled=1, under perf record -k mono",
	.for_cut_dump = "run .NET with " WITHOUT_STUBS ", and let it exit by itself",
	.keeps_frame_pointers = true,
	.aligns_frames = true,
};
