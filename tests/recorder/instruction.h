/* As much of x86-64 as a single-stepper needs: whether an instruction branches or divides. */
#ifndef PD_RECORDER_INSTRUCTION_H
#define PD_RECORDER_INSTRUCTION_H
#include <stdint.h>

#define INSTRUCTION_MAX_SIZE 15

enum operation {
	OP_OTHER,
	OP_DIVIDE,
	OP_SYSCALL,
	OP_CONDITIONAL,
	OP_JUMP,
	OP_INDIRECT_JUMP,
	OP_CALL,
	OP_INDIRECT_CALL,
	OP_RETURN,
	/* Not decoded, but seen to happen. */
	OP_SIGNAL,
	OP_SIGNAL_RETURN,
};

struct instruction {
	enum operation operation;
	unsigned size; /* only of a conditional branch */
};

struct instruction instruction_decode(const uint8_t bytes[INSTRUCTION_MAX_SIZE]);

#endif
