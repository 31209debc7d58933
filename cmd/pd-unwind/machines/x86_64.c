#include "cmd/pd-unwind/machines/x86_code.h"

enum {
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP,
	R8,
	R9,
	R10,
	R11,
	R12,
	R13,
	R14,
	R15,
	RIP
};

static void decode(const struct code *code, uint64_t place, struct instruction *out)
{
	static const uint8_t by_encoding[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
					       R8,  R9,	 R10, R11, R12, R13, R14, R15 };
	x86_decode(&machine_x86_64, by_encoding, code, place, out);
}

static bool signal_return(const struct code *code, uint64_t place, struct rule *rule)
{
	/* mov $__NR_rt_sigreturn, %rax; syscall */
	static const uint8_t load[] = { 0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05 };
	static const uint8_t sigcontext[] = { R8,  R9,	R10, R11, R12, R13, R14, R15, RDI,
					      RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP };
	const int32_t ucontext_header = 40;

	if (!code_matches(code, place, load, sizeof(load)) &&
	    !code_matches(code, place - 7, load, sizeof(load)))
		return false;
	machine_signal_rule(&machine_x86_64, sigcontext, sizeof(sigcontext), ucontext_header, rule);
	return true;
}

/* The gap is the flags and the segment registers. */
static const uint8_t from_perf[] = {
	RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, RIP, [9 ... 15] = NO_REGISTER,
	R8,  R9,  R10, R11, R12, R13, R14, R15,
};
static const struct record_layout records[] = { { .pointer = RBP } };

const struct machine machine_x86_64 = {
	.arch = ARCH_X86_64,
	.elf_machine = EM_X86_64,
	.word_size = 8,
	.register_count = RIP + 1,
	.pc = RIP,
	.sp = RSP,
	.fp = RBP,
	.return_register = RIP,
	.preserved = REGISTER_BIT(RBX) | REGISTER_BIT(RBP) | REGISTER_BIT(R12) | REGISTER_BIT(R13) |
		     REGISTER_BIT(R14) | REGISTER_BIT(R15),
	.address_mask = UINT64_MAX,
	.from_perf = from_perf,
	.from_perf_count = ARRAY_SIZE(from_perf),
	.records = records,
	.record_count = ARRAY_SIZE(records),
	.decode = decode,
	.signal_return = signal_return,
};
