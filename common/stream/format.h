/* The numbers and names of the sample stream's encodings, which pd-stream(5) specifies.
 * Saved streams must open for ever: add to these, and change none. */
#ifndef PD_FORMAT_H
#define PD_FORMAT_H
#include "common/sample/sample.h"

#define STREAM_VERSION 1
#define STREAM_MINOR_VERSION 4
#define TEXT_STREAM_NAME "#pd-samples"
#define ADDRESS_SPACE_SLOTS 65536

/* Records, and the fields of a sample, start with a word that has the type in its low byte and
 * the size of what follows above that. */
#define HEAD_SIZE 4
#define LARGEST_RECORD 0xffffffU

enum record_type {
	RECORD_STRING = 1,
	RECORD_EVENT = 2,
	RECORD_MODULE = 3,
	RECORD_FRAME = 4,
	RECORD_STACK = 5,
	RECORD_SPACE = 6,
	RECORD_MAP = 7,
	RECORD_BYTES = 8,
	RECORD_SAMPLE = 9,
	RECORD_NOTE = 10,
	RECORD_RESET_STACKS = 11,
	RECORD_RESET = 12,
	RECORD_END = 13,
	RECORD_JUMP = 14,
	RECORD_ORIGIN = 15,
	RECORD_SHIFTS = 16,
	RECORD_CODE = 17,
};

enum field_type {
	FIELD_COUNT = 1,
	FIELD_IP = 2,
	FIELD_STACK_NEEDED = 3,
	FIELD_BRANCHES = 4,
	FIELD_ADDRESS = 5,
	FIELD_WEIGHT = 6,
	FIELD_DATA_SOURCE = 7,
	FIELD_RAW = 8,
	FIELD_USER_STATE = 9,
	FIELD_SHORT_BRANCHES = 10,
	FIELD_FP_CHAIN = 11,
	FIELD_LABELS = 12,
	FIELD_RAW_FORMAT = 13,
	FIELD_DATA_PLACE = 14,
};

#define SAMPLE_SIZE 44 /* before its fields */
#define CODE_SIZE 16 /* before its text */
#define SHIFT_SIZE 16
#define LEVEL_SIZE 24
#define BRANCH_SIZE 12
#define BRANCH_FLAGS_KNOWN 15
#define JUMP_SIZE 10
/* A short branch is a word with its cycles in the low bits, and its jump above them. */
#define SHORT_BRANCH_SIZE 4
#define SHORT_CYCLES_BITS 12

/* In text, flags are letters: the first stands for bit 0. */
#define FRAME_FLAG_LETTERS "rkln"
#define BRANCH_FLAG_LETTERS "mpta"

static inline const char *module_kind_name(enum module_kind kind)
{
	static const char *const NAMES[MODULE_KIND_COUNT] = {
		"unknown", "file", "vdso", "jit", "kernel", "kernel-module", "bpf",
	};
	return NAMES[kind];
}

#endif
