/* A machine instruction, reduced to what it does to the flow of control and to the stack frame.
 * Decoders leave out the rest: the calling convention says that it is undone before a return. */
#ifndef PD_UNWIND_INSTRUCTION_H
#define PD_UNWIND_INSTRUCTION_H
#include "common/base/cursor.h"

/* A file's bytes. A place in them is an offset; on ARM, its lowest bit is set for Thumb code. */
struct code {
	const uint8_t *bytes;
	size_t size;
};

/* Empty if the offset is outside the file. */
static inline struct cursor code_at(const struct code *code, uint64_t offset)
{
	return offset < code->size ? cursor_over(code->bytes + offset, code->size - offset)
				   : cursor_over(NULL, 0);
}

static inline bool code_matches(const struct code *code, uint64_t offset, const void *bytes,
				size_t size)
{
	struct cursor in = code_at(code, offset);
	const uint8_t *found = cursor_take(&in, size);
	return found && memcmp(found, bytes, size) == 0;
}

enum flow {
	FLOW_UNKNOWN, /* not decoded, a trap, or a jump to who knows where */
	FLOW_NEXT,
	FLOW_PADDING, /* does nothing, and may lie between functions */
	FLOW_BRANCH, /* to the target or the next instruction */
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_INDIRECT_CALL,
	FLOW_SYSTEM_CALL,
	FLOW_RETURN, /* to the address in the machine's return register, after the effects */
};

enum effect_kind {
	EFFECT_SET, /* reg = base + offset */
	EFFECT_LOAD, /* reg = memory[base + offset] */
	EFFECT_STORE, /* memory[base + offset] = reg */
	EFFECT_CLOBBER, /* reg = something else */
};

struct effect {
	uint8_t kind; /* enum effect_kind */
	uint8_t reg, base;
	int32_t offset;
};

struct instruction {
	enum flow flow;
	uint32_t size;
	uint64_t target;
	uint32_t effect_count;
	struct effect effects[18]; /* in order; the most is a push of 16 registers */
};

static inline void instruction_add(struct instruction *instruction, enum effect_kind kind,
				   unsigned reg, unsigned base, int32_t offset)
{
	instruction->effects[instruction->effect_count++] =
		(struct effect){ .kind = kind, .reg = reg, .base = base, .offset = offset };
}

/* `count` bits of the word, from bit `lowest` up. */
static inline uint32_t bits_of(uint32_t word, unsigned lowest, unsigned count)
{
	return (word >> lowest) & ((1U << count) - 1);
}

static inline int32_t signed_bits_of(uint32_t word, unsigned lowest, unsigned count)
{
	const uint32_t sign = 1U << (count - 1);
	return (int32_t)((bits_of(word, lowest, count) ^ sign) - sign);
}

#endif
