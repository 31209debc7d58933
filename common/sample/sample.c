#include "common/sample/sample.h"

const char *stop_reason_name(enum stop_reason stop)
{
	static const char *const NAMES[STOP_REASON_COUNT] = {
		[STOP_NONE] = "",
		[STOP_COMPLETE] = "complete",
		[STOP_TRUNCATED] = "truncated",
		[STOP_NO_UNWIND_INFO] = "no-unwind-info",
		[STOP_NO_BINARY] = "no-binary",
		[STOP_BAD_FRAME] = "bad-frame",
		[STOP_STITCHED] = "stitched",
		[STOP_NO_FRAME_POINTER] = "no-frame-pointer",
		[STOP_HIDDEN_CALLER] = "hidden-caller",
	};
	return NAMES[stop];
}

const char *arch_name(enum arch arch)
{
	static const char *const NAMES[ARCH_COUNT] = {
		[ARCH_OTHER] = "other",	    [ARCH_X86_64] = "x86_64", [ARCH_I386] = "i386",
		[ARCH_AARCH64] = "aarch64", [ARCH_ARM] = "arm",
	};
	return NAMES[arch];
}
