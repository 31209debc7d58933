#include "common/sample/sample.h"

#include <inttypes.h>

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
		[STOP_STACK_SWITCH] = "stack-switch",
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

bool sample_find_label(const struct sample *sample, const char *name, struct label *label,
		       struct buffer *room)
{
	if (labels_find(sample->labels, name, label))
		return true;
	const bool is_raw = sample->raw_size && !strcmp(name, "raw");
	room->size = 0;
	if (sample->has & SAMPLE_HAS_ADDRESS && !strcmp(name, "addr"))
		buffer_printf(room, "0x%" PRIx64, sample->address);
	else if (sample->has & SAMPLE_HAS_WEIGHT && !strcmp(name, "weight"))
		buffer_add_decimal(room, sample->weight);
	else if (sample->has & SAMPLE_HAS_DATA_SOURCE && !strcmp(name, "data_src"))
		buffer_printf(room, "0x%" PRIx64, sample->data_source);
	else if (is_raw)
		buffer_add_hex_bytes(room, sample->raw, sample->raw_size);
	*label = (struct label){ name, buffer_text(room), .is_number = !is_raw };
	return room->size;
}
