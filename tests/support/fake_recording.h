/* Builds perf.data recordings record by record, for what this machine cannot record. It takes its
 * numbers from the kernel's header and shares nothing with pd-decode. A zeroed one is empty and
 * little-endian. Event N has the id FAKE_ID + N. */
#ifndef PD_FAKE_RECORDING_H
#define PD_FAKE_RECORDING_H
#include <linux/perf_event.h>

#include "common/base/buffer.h"

#define FAKE_ID 700
#define FAKE_USUAL (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)

/* Newer than some headers, or private to perf. */
#define FAKE_CONTEXT_DEFERRED ((uint64_t)-640)
#define FAKE_BRANCH_COUNTERS (1 << 19)
enum fake_type {
	FAKE_CALLCHAIN_DEFERRED = 22,
	FAKE_ATTR = 64,
	FAKE_TRACING_DATA = 66,
	FAKE_BUILD_ID = 67,
	FAKE_ROUND = 68,
	FAKE_AUXTRACE = 71,
	FAKE_FEATURE = 80,
	FAKE_COMPRESSED = 81,
	FAKE_COMPRESSED2 = 83,
};
enum fake_feature_id {
	FAKE_TRACING = 1,
	FAKE_BUILD_IDS = 2,
	FAKE_HOSTNAME = 3,
	FAKE_RELEASE = 4,
	FAKE_ARCH = 6,
	FAKE_EVENT_NAMES = 12,
	FAKE_PMUS = 16,
	FAKE_DIRECTORY = 24,
	FAKE_SIMPLEPERF_FILES = 128,
	FAKE_SIMPLEPERF_META = 129,
	FAKE_SIMPLEPERF_FILES2 = 132,
	FAKE_FEATURE_COUNT = 256,
};

struct words {
	const uint64_t *items;
	size_t count;
};

#define WORDS(...)                                                                                 \
	((struct words){ (const uint64_t[]){ __VA_ARGS__ },                                        \
			 sizeof((const uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t) })

struct fake_event {
	const char *name; /* NULL leaves it to the reader to work out */
	uint32_t type;
	uint64_t config, period, sample_type, read_format, branch_filter;
	uint64_t user_registers, interrupt_registers;
	uint32_t stack_size;
	uint16_t max_stack;
	uint8_t precise;
	bool inherit, frequency, exclude_kernel, exclude_hypervisor, untimed_maps, monotonic;
};

struct fake_branch {
	uint64_t from, to;
	uint16_t cycles;
	bool mispredicted;
	uint8_t type;
};

struct fake_sample {
	uint32_t event, pid, tid, cpu; /* tid 0 means the pid */
	uint8_t mode; /* 0 means user */
	uint64_t time, ip, period, address, weight, data_source; /* period 0 means 1 */
	uint64_t physical_address, cgroup, data_page_size, code_page_size;
	struct words counts; /* of this event and those after it */
	struct words chain;
	const struct fake_branch *branches;
	size_t branch_count;
	bool branch_counters, without_branch_index;
	uint8_t abi; /* register N has the value `registers` + N */
	uint64_t registers;
	const char *raw, *stack; /* raw bytes are padded with zeros */
	size_t raw_size; /* 0 means up to a zero byte */
	size_t spare_words;
};

struct fake_map {
	uint32_t pid;
	uint64_t time, start, size, offset, inode, generation;
	const char *path;
	uint8_t build_id; /* repeated 16 times; 0 for none */
	bool kernel, data;
	bool empty_build_id; /* with `build_id`: its size is written as 0 */
	uint32_t protection; /* 0 means the usual */
};

struct fake_where {
	uint32_t pid, tid, cpu;
};

struct fake {
	bool big_endian;
	bool narrow_bitmap; /* write the feature bits as a 32-bit machine does */
	uint32_t attr_size; /* 0 means 128 */
	VEC(struct fake_event) events;
	struct buffer data;
	struct buffer features[FAKE_FEATURE_COUNT];
};

void fake_release(struct fake *fake);
#define AUTO_FAKE __attribute__((cleanup(fake_release))) struct fake

void fake_put(const struct fake *fake, struct buffer *to, uint64_t value, size_t width);
/* With its zero, padded to a multiple of 8. */
void fake_put_name(struct buffer *to, const char *name);
/* A feature's string: its length, then the above. */
void fake_put_text(const struct fake *fake, struct buffer *to, const char *text);

void fake_add_event(struct fake *fake, const struct fake_event *event);
void fake_add_sample(struct fake *fake, const struct fake_sample *sample);
void fake_add_map(struct fake *fake, const struct fake_map *map);
#define fake_event(fake, ...) fake_add_event(fake, &(struct fake_event){ __VA_ARGS__ })
#define fake_sample(fake, ...) fake_add_sample(fake, &(struct fake_sample){ __VA_ARGS__ })
#define fake_map(fake, ...) fake_add_map(fake, &(struct fake_map){ __VA_ARGS__ })

void fake_comm(struct fake *fake, uint64_t time, uint32_t pid, uint32_t tid, const char *name);
void fake_exec(struct fake *fake, uint64_t time, uint32_t pid, const char *name);
void fake_fork(struct fake *fake, uint64_t time, uint32_t parent, uint32_t pid, uint32_t tid);
void fake_exit(struct fake *fake, uint64_t time, uint32_t pid, uint32_t tid);
/* NULL for `name` removes the symbol. */
void fake_ksymbol(struct fake *fake, uint64_t time, uint64_t start, uint32_t size,
		  const char *name);
/* Any record that is all words. Those of the kernel get the time and the thread after them. */
void fake_record(struct fake *fake, uint32_t type, uint16_t misc, uint64_t time, uint32_t tid,
		 struct words body);
/* The same for any thread on any cpu. */
void fake_record_on(struct fake *fake, uint32_t type, uint16_t misc, uint64_t time,
		    struct fake_where where, struct words body);
/* Two 32-bit numbers, such as a pid and a tid, as one word of such a body. */
uint64_t fake_pair(const struct fake *fake, uint32_t first, uint32_t second);
void fake_round(struct fake *fake);
/* Adds a record to `to`, which is the data or the feature. */
void fake_build_id(struct fake *fake, struct buffer *to, const char *path, uint8_t byte);

/* Replaces the data with records of `type` that hold `piece` bytes of it each, and ends rounds
 * between them. */
void fake_compress(struct fake *fake, enum fake_type type, size_t piece);

/* The caller releases each. */
struct buffer fake_file(struct fake *fake);
struct buffer fake_pipe(struct fake *fake);

#endif
