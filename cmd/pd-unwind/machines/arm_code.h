/* The decoders for 32-bit ARM's two instruction sets. */
#ifndef PD_UNWIND_ARM_CODE_H
#define PD_UNWIND_ARM_CODE_H
#include "cmd/pd-unwind/machines/instruction.h"

enum {
	ARM_R4 = 4,
	ARM_R7 = 7,
	ARM_R11 = 11,
	ARM_IP,
	ARM_SP,
	ARM_LR,
	ARM_PC
};

/* `place` has its lowest bit set for Thumb code. */
void arm_decode(const struct code *code, uint64_t place, struct instruction *out);

#endif
