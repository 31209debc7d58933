/* One sample, as every stage sees it. Numbers refer to the stage's dictionary. Pointers are
 * borrowed: from a reader until its next sample, and by a writer only during the call. */
#ifndef PD_SAMPLE_H
#define PD_SAMPLE_H
#include "common/sample/addrspace.h"
#include "common/sample/labels.h"

#define NO_TIME UINT64_MAX
#define NO_ID UINT32_MAX /* cpu, pid or tid */

/* A `stack_needed` for a frame that no copy would hold, such as one on another stack. */
#define STACK_OUT_OF_REACH UINT32_MAX

enum stop_reason {
	STOP_NONE, /* no stack was recorded, or it has yet to be unwound */
	STOP_COMPLETE,
	STOP_TRUNCATED,
	STOP_NO_UNWIND_INFO,
	STOP_NO_BINARY,
	STOP_BAD_FRAME,
	STOP_STITCHED,
	STOP_NO_FRAME_POINTER,
	STOP_HIDDEN_CALLER, /* it reaches its root, but may lack a frameless function's caller */
	STOP_STACK_SWITCH, /* a runtime moved to a stack of its own */
	STOP_REASON_COUNT,
};

enum arch {
	ARCH_OTHER,
	ARCH_X86_64,
	ARCH_I386,
	ARCH_AARCH64,
	ARCH_ARM,
	ARCH_COUNT,
};

/* Whether a stack that ends so lacks its root. */
static inline bool stop_is_broken(enum stop_reason stop)
{
	return stop > STOP_COMPLETE && stop != STOP_STITCHED && stop != STOP_HIDDEN_CALLER;
}

/* As pd-stream(5) spells them; STOP_NONE is "". */
const char *stop_reason_name(enum stop_reason stop);
const char *arch_name(enum arch arch);

struct stack {
	const frame_id *frames; /* leaf first */
	uint32_t depth; /* at least 1 */
	/* From a reader, a key for struct stack_memo: equal serials mean equal frames. Whoever
	 * makes or changes a stack sets it to 0. */
	uint64_t serial;
};

#define MOST_CYCLES UINT16_MAX

struct branch {
	jump_id jump;
	uint32_t cycles; /* since the branch before it, up to MOST_CYCLES; 0 if unknown */
};

/* What pd-unwind starts from. */
struct user_state {
	enum arch arch; /* of the sampled thread: a 32-bit one may run on a 64-bit kernel */
	/* Bits are the kernel's PERF_REG_* numbers, as recorded: a 32-bit ARM thread on a 64-bit
	 * kernel is ARCH_ARM, and pd-decode has moved its pc to 15. */
	uint64_t register_mask;
	const uint64_t *registers; /* one for each bit, lowest first */
	const struct addrspace *space; /* never NULL */
	/* Memory from the stack pointer up, in the target's byte order and unaligned. NULL, even
	 * where stack_size is not 0, unless the reader was asked for STACK_BYTES_READ. */
	const uint8_t *stack;
	uint32_t stack_size; /* the bytes that are real */
	uint32_t stack_limit; /* the size that the recording asked for */
	/* The bytes lie in a read-only mapping of a file that outlives the writer, which may
	 * therefore hand the pages to a pipe instead of copying them. */
	bool stack_in_file;
	uint32_t stack_offset; /* private to STACK_BYTES_FORWARD */
};

enum sample_has {
	SAMPLE_HAS_ADDRESS = 1 << 0,
	SAMPLE_HAS_WEIGHT = 1 << 1,
	SAMPLE_HAS_DATA_SOURCE = 1 << 2,
	SAMPLE_HAS_USER_STATE = 1 << 3,
	SAMPLE_HAD_USER_STATE = 1 << 4, /* in the input, but STACK_BYTES_SKIP left it out */
	/* The kernel followed frame pointers to the user frames, so pd-unwind checks them. */
	SAMPLE_HAS_FP_CHAIN = 1 << 5,
	SAMPLE_HAS_DATA_PLACE = 1 << 6,
};

/* What pd-decode and pd-symbolize both know of the labels of a data address. */
#define LABEL_DATA_DSO "data_dso"
#define ANONYMOUS_DATA "[anon]"

/* After a field's name, for the label that has the FUNCTION+0xOFFSET that it points to. */
#define LABEL_FUNCTION_SUFFIX "_sym"

struct sample {
	uint64_t time; /* nanoseconds, or NO_TIME */
	uint64_t period; /* of all `count` samples together */
	uint64_t count; /* 1, until pd-aggregate --samples combines samples */
	event_id event;
	uint32_t cpu, pid, tid; /* or NO_ID */
	string_id comm;
	/* The sample's own address, which gives dso and sym. It is also stack.frames[0], unless a
	 * script has edited one and not the other. */
	frame_id ip;
	struct stack stack;
	enum stop_reason stop;
	/* With STOP_TRUNCATED: how large a stack copy would have held the frame that did not fit.
	 * 0 if a depth limit was the cause. */
	uint32_t stack_needed;

	const struct branch *branches; /* newest first */
	uint32_t branch_count;

	uint32_t has; /* enum sample_has: which of the next six mean anything */
	uint64_t address, weight, data_source;
	/* The data place: `address` as a distance from the start of a loaded file, or from the
	 * kernel's base. pd-symbolize looks for a variable there. */
	uint64_t data_offset;
	module_id data_module;
	struct user_state user;

	const uint8_t *raw; /* a tracepoint's bytes */
	uint32_t raw_size;
	string_id raw_format; /* their layout, for trace_format_parse(); or none */

	struct labels labels;
};

/* Finds a label. The names addr, weight, data_src and raw also stand for those fields, whose text
 * is then put in `room`. */
bool sample_find_label(const struct sample *sample, const char *name, struct label *label,
		       struct buffer *room);

/* The cost of some samples. */
struct total {
	uint64_t samples, period;
};

static inline struct total total_of(const struct sample *sample)
{
	return (struct total){ sample->count, sample->period };
}

static inline void total_add(struct total *sum, struct total more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

/* For a reader that skips stack bytes: whether the sample has yet to go through pd-unwind. */
static inline bool sample_awaits_unwinding(const struct sample *sample)
{
	return sample->stop == STOP_NONE && sample->has & SAMPLE_HAD_USER_STATE;
}

/* Remembers a number for each stack that the reader still knows, so that work is done once per
 * distinct stack. A zeroed memo is empty. */
struct stack_memo {
	uint32_t epoch; /* the high half of the serials; their low halves are dense, from 1 */
	VEC(uint32_t) values;
};

/* Where the stack's number is kept, until the next call; 0 there means "not known yet". */
static inline uint32_t *stack_memo_at(struct stack_memo *memo, const struct stack *stack)
{
	if (!stack->serial) {
		*vec_at(&memo->values, 0) = 0;
	} else if (unlikely(stack->serial >> 32 != memo->epoch)) {
		memo->epoch = stack->serial >> 32;
		memo->values.count = 0;
	}
	return vec_at(&memo->values, (uint32_t)stack->serial);
}

static inline void stack_memo_release(struct stack_memo *memo)
{
	vec_release(&memo->values);
}

#endif
