#include "cmd/pd-unwind/machines/arm_code.h"
#include "cmd/pd-unwind/machines/machine.h"

#define THUMB 1

enum {
	SIGRETURN = 119,
	RT_SIGRETURN = 173
};

/* Whether `mov r7, #number; svc 0` starts here, in any of its three spellings. */
static bool makes_system_call(const struct code *code, uint64_t offset, uint8_t number)
{
	const uint8_t arm[] = { number, 0x70, 0xa0, 0xe3, 0x00, 0x00, 0x00, 0xef };
	const uint8_t thumb[] = { number, 0x27, 0x00, 0xdf };
	const uint8_t wide_thumb[] = { 0x4f, 0xf0, number, 0x07, 0x00, 0xdf };
	return code_matches(code, offset, arm, sizeof(arm)) ||
	       code_matches(code, offset, thumb, sizeof(thumb)) ||
	       code_matches(code, offset, wide_thumb, sizeof(wide_thumb));
}

static bool signal_return(const struct code *code, uint64_t place, struct rule *rule)
{
	const int32_t siginfo = 128, ucontext_to_r0 = 32;
	const uint64_t offset = place & ~(uint64_t)THUMB;
	const bool with_info = makes_system_call(code, offset, RT_SIGRETURN);
	if (!with_info && !makes_system_call(code, offset, SIGRETURN))
		return false;
	machine_signal_rule(&machine_arm, NULL, ARM_PC + 1,
			    (with_info ? siginfo : 0) + ucontext_to_r0, rule);
	return true;
}

/* Nearly every ARM instruction starts with the condition "always", and few pairs of Thumb ones do.
 * Code on either side may be in the other set, so one side is enough. */
static uint8_t guess_mode(const struct code *code, uint64_t offset)
{
	enum {
		WORDS = 6,
		ENOUGH = 5
	};
	if (offset % 4)
		return THUMB;
	unsigned after = 0, before = 0;
	for (uint64_t i = 0; i < WORDS; i++) {
		struct cursor later = code_at(code, offset + 4 * i);
		struct cursor earlier = code_at(code, offset - 4 * i);
		after += cursor_u32(&later) >> 28 == 0xe;
		before += cursor_u32(&earlier) >> 28 == 0xe;
	}
	return after >= ENOUGH || before >= ENOUGH || after + before >= 2 * ENOUGH - 2 ? 0 : THUMB;
}

/* As clang lays it out for ARM, gcc for ARM, and clang for Thumb. gcc's Thumb code has none. */
static const struct record_layout records[] = {
	{ .pointer = ARM_R11 },
	{ .pointer = ARM_R11, .offset = -4 },
	{ .pointer = ARM_R7 },
};

const struct machine machine_arm = {
	.arch = ARCH_ARM,
	.elf_machine = EM_ARM,
	.word_size = 4,
	.register_count = ARM_PC + 1,
	.pc = ARM_PC,
	.sp = ARM_SP,
	.fp = ARM_R11,
	.return_register = ARM_LR,
	.has_link_register = true,
	.preserved = REGISTER_BIT(ARM_R11 + 1) - REGISTER_BIT(ARM_R4),
	.address_mask = UINT32_MAX - THUMB,
	.mode_bit = THUMB,
	.records = records,
	.record_count = ARRAY_SIZE(records),
	.records_float = true,
	.decode = arm_decode,
	.signal_return = signal_return,
	.guess_mode = guess_mode,
};
