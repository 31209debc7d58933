/* Java, on the HotSpot virtual machine. */
#include "common/runtimes/runtime.h"

#define LARGEST_FRAME 65536

/* Without -XX:+PreserveFramePointer, compiled code may leave the register pointing at the last
 * interpreted frame. That starts with its caller's stack pointer and, only while it makes a call,
 * its own. */
static bool disowns(const struct frame_record *record)
{
	const uint64_t callers_sp = record->below[0], own_sp = record->below[1];
	return record->function && strcmp(record->function, "Interpreter") &&
	       callers_sp - record->address < LARGEST_FRAME && own_sp > record->sp &&
	       own_sp < record->address;
}

const struct runtime runtime_java = {
	.name = "java",
	.files = (const char *const[]){ "libjvm.so", NULL },
	.for_names =
		"run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, or jcmd PID Compiler.perfmap",
	.for_times = "run java with -agentpath:libperf-jvmti.so",
	.for_stacks = "run java with -XX:+PreserveFramePointer",
	.for_chains = "run java with -XX:+PreserveFramePointer",
	.keeps_frame_pointers = true,
	.aligns_frames = true,
	.disowns = disowns,
};
