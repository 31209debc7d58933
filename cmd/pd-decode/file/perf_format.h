/* The numbers of the perf.data format. They are spelled out here because recordings come from
 * kernels both older and newer than the headers that we are built with. */
#ifndef PD_DECODE_PERF_FORMAT_H
#define PD_DECODE_PERF_FORMAT_H
#include "common/base/cursor.h"

#define PIPE_HEADER_SIZE 16
#define FILE_HEADER_SIZE 104
#define RECORD_HEADER_SIZE 8
#define RECORD_SIZE_MOST ((size_t)1 << 16)
#define SECTION_ENTRY_SIZE 16

enum record_type {
	RECORD_MMAP = 1,
	RECORD_LOST = 2,
	RECORD_COMM = 3,
	RECORD_EXIT = 4,
	RECORD_THROTTLE = 5,
	RECORD_UNTHROTTLE = 6,
	RECORD_FORK = 7,
	RECORD_SAMPLE = 9,
	RECORD_MMAP2 = 10,
	RECORD_LOST_SAMPLES = 13,
	RECORD_SWITCH = 14,
	RECORD_SWITCH_CPU_WIDE = 15,
	RECORD_KSYMBOL = 17,
	RECORD_CGROUP = 19,
	RECORD_CALLCHAIN_DEFERRED = 22,
	RECORD_KERNEL_END,

	/* Made by the recorder, not the kernel. These have no time and no alignment. */
	RECORD_ATTR = 64,
	RECORD_EVENT_TYPE = 65,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_STAT = 76,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_FINISHED_INIT = 82,
	RECORD_COMPRESSED2 = 83,
	RECORD_BPF_METADATA = 84,
	RECORD_PERF_END,

	/* simpleperf's own keep the top half of their size in `misc`. */
	RECORD_SIMPLEPERF_FIRST = 32769,
	RECORD_SIMPLEPERF_EVENT_ID = 32774,
	RECORD_SIMPLEPERF_TRACING_DATA = 32777,
	RECORD_SIMPLEPERF_END = 32779,
};

enum cpu_mode {
	MODE_UNKNOWN,
	MODE_KERNEL,
	MODE_USER,
	MODE_HYPERVISOR,
	MODE_GUEST_KERNEL,
	MODE_GUEST_USER,
	MODE_MASK = 7,
};

/* The high bits of `misc` mean something else in each type of record. */
enum record_misc {
	MISC_MMAP_TIMEOUT = 1 << 12,
	MISC_MMAP_DATA = 1 << 13,
	MISC_COMM_EXEC = 1 << 13,
	MISC_FORK_EXISTING = 1 << 13,
	MISC_SWITCH_OUT = 1 << 13,
	MISC_SWITCH_PREEMPTED = 1 << 14,
	MISC_MMAP_BUILD_ID = 1 << 14,
	MISC_BUILD_ID_SIZE = 1 << 15,
	MISC_LOST_BY_FILTER = 1 << 15,
};

/* An attribute's sample_type. */
enum sample_field {
	FIELD_IP = 1 << 0,
	FIELD_TID = 1 << 1,
	FIELD_TIME = 1 << 2,
	FIELD_ADDR = 1 << 3,
	FIELD_READ = 1 << 4,
	FIELD_CALLCHAIN = 1 << 5,
	FIELD_ID = 1 << 6,
	FIELD_CPU = 1 << 7,
	FIELD_PERIOD = 1 << 8,
	FIELD_STREAM_ID = 1 << 9,
	FIELD_RAW = 1 << 10,
	FIELD_BRANCH_STACK = 1 << 11,
	FIELD_REGS_USER = 1 << 12,
	FIELD_STACK_USER = 1 << 13,
	FIELD_WEIGHT = 1 << 14,
	FIELD_DATA_SRC = 1 << 15,
	FIELD_IDENTIFIER = 1 << 16,
	FIELD_TRANSACTION = 1 << 17,
	FIELD_REGS_INTR = 1 << 18,
	FIELD_PHYS_ADDR = 1 << 19,
	FIELD_AUX = 1 << 20,
	FIELD_CGROUP = 1 << 21,
	FIELD_DATA_PAGE_SIZE = 1 << 22,
	FIELD_CODE_PAGE_SIZE = 1 << 23,
	FIELD_WEIGHT_STRUCT = 1 << 24,
	FIELDS_KNOWN = (1 << 25) - 1,
};

/* An attribute's read_format. */
enum read_field {
	READ_TIME_ENABLED = 1 << 0,
	READ_TIME_RUNNING = 1 << 1,
	READ_ID = 1 << 2,
	READ_GROUP = 1 << 3,
	READ_LOST = 1 << 4,
};

/* An attribute's branch_sample_type. */
enum branch_filter {
	FILTER_CALL_STACK = 1 << 11,
	FILTER_HW_INDEX = 1 << 17,
	FILTER_COUNTERS = 1 << 19,
};

#define BRANCH_ENTRY_SIZE 24

enum regs_abi {
	REGS_ABI_NONE,
	REGS_ABI_32,
	REGS_ABI_64,
};

/* Words of a call chain that say whose addresses follow. */
#define CONTEXT_HYPERVISOR ((uint64_t)-32)
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define CONTEXT_GUEST_KERNEL ((uint64_t)-2176)
#define CONTEXT_LOWEST ((uint64_t)-4095)

enum event_type {
	EVENT_HARDWARE,
	EVENT_SOFTWARE,
	EVENT_TRACEPOINT,
	EVENT_CACHE,
	EVENT_RAW,
	EVENT_BREAKPOINT,
};

enum software_event {
	SOFTWARE_CPU_CLOCK = 0,
	SOFTWARE_TASK_CLOCK = 1,
	SOFTWARE_CONTEXT_SWITCHES = 3,
	SOFTWARE_DUMMY = 9,
	SOFTWARE_BPF_OUTPUT = 10,
};

/* `perf record --off-cpu` numbers its sums from here, in place of a time. */
#define FIRST_MADE_UP_TIME UINT64_C(0xffffffff00000000)

enum feature_id {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OS_RELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_CPU_COUNT = 7,
	FEATURE_CPU_DESCRIPTION = 8,
	FEATURE_CPU_ID = 9,
	FEATURE_TOTAL_MEMORY = 10,
	FEATURE_COMMAND_LINE = 11,
	FEATURE_EVENT_DESCRIPTION = 12,
	FEATURE_PMU_MAPPINGS = 16,
	FEATURE_DIRECTORY = 24,
	FEATURE_CPU_PMU_CAPS = 28,
	FEATURE_PMU_CAPS = 31,
	FEATURE_SIMPLEPERF_FILE = 128,
	FEATURE_SIMPLEPERF_META = 129,
	FEATURE_SIMPLEPERF_FILE2 = 132,
	FEATURE_COUNT = 256,
};

static inline struct cursor cursor_in_order(const void *bytes, size_t size, bool big_endian)
{
	return (struct cursor){ .at = bytes, .left = size, .big_endian = big_endian };
}

/* One word of an array whose length has been checked. */
static inline uint64_t word_at(const uint8_t *words, size_t index, bool big_endian)
{
	uint64_t word;
	memcpy(&word, words + index * sizeof(word), sizeof(word));
	return unlikely(big_endian) ? be64toh(word) : le64toh(word);
}

/* A C bit-field of a 64-bit word. Big-endian machines allot them from the other end. */
static inline uint64_t bit_field(uint64_t word, unsigned first, unsigned width, bool big_endian)
{
	return word >> (big_endian ? 64 - first - width : first) & ((1ULL << width) - 1);
}

#endif
