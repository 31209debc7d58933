#include "cmd/pd-unwind/machines/x86_code.h"

enum {
	EAX,
	ECX,
	EDX,
	EBX,
	ESP,
	EBP,
	ESI,
	EDI,
	EIP
};

static void decode(const struct code *code, uint64_t place, struct instruction *out)
{
	static const uint8_t by_encoding[] = { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI };
	x86_decode(&machine_i386, by_encoding, code, place, out);
}

/* How far above the stack pointer the kernel left the sigcontext, or -1 if this is other code. */
static int32_t sigcontext_offset(const struct code *code, uint64_t place)
{
	/* mov $__NR_rt_sigreturn, %eax; int $0x80 */
	static const uint8_t with_info[] = { 0xb8, 173, 0, 0, 0, 0xcd, 0x80 };
	/* pop %eax; mov $__NR_sigreturn, %eax; int $0x80 */
	static const uint8_t plain[] = { 0x58, 0xb8, 119, 0, 0, 0, 0xcd, 0x80 };
	const int32_t arguments = 12, siginfo = 128, ucontext_header = 20;

	if (code_matches(code, place, with_info, sizeof(with_info)) ||
	    code_matches(code, place - 5, with_info, sizeof(with_info)))
		return arguments + siginfo + ucontext_header;
	if (code_matches(code, place, plain, sizeof(plain)))
		return 4;
	if (code_matches(code, place - 1, plain, sizeof(plain)) ||
	    code_matches(code, place - 6, plain, sizeof(plain)))
		return 0;
	return -1;
}

static bool signal_return(const struct code *code, uint64_t place, struct rule *rule)
{
	static const uint8_t general[] = { EDI, ESI, EBP, ESP, EBX, EDX, ECX, EAX };
	const int32_t segment_registers = 16, general_to_eip = 40;

	const int32_t offset = sigcontext_offset(code, place);
	if (offset < 0)
		return false;
	machine_signal_rule(&machine_i386, general, sizeof(general), offset + segment_registers,
			    rule);
	rule_add(rule, EIP, RECIPE_SAVED, general_to_eip);
	return true;
}

/* Every system call passes through __kernel_vsyscall, which pushes ecx, edx and ebp. A 64-bit
 * process has no copy of that vDSO to read. */
static void guess_vdso_rule(struct rule *rule)
{
	rule_start(rule, ESP, 16, EIP);
	rule_add(rule, EBP, RECIPE_SAVED, -16);
	rule_add(rule, EIP, RECIPE_SAVED, -4);
}

static const uint8_t from_perf[] = { EAX, EBX, ECX, EDX, ESI, EDI, EBP, ESP, EIP };
static const struct record_layout records[] = { { .pointer = EBP } };

const struct machine machine_i386 = {
	.arch = ARCH_I386,
	.elf_machine = EM_386,
	.word_size = 4,
	.register_count = EIP + 1,
	.pc = EIP,
	.sp = ESP,
	.fp = EBP,
	.return_register = EIP,
	.preserved = REGISTER_BIT(EBX) | REGISTER_BIT(EBP) | REGISTER_BIT(ESI) | REGISTER_BIT(EDI),
	.address_mask = UINT32_MAX,
	.from_perf = from_perf,
	.from_perf_count = ARRAY_SIZE(from_perf),
	.records = records,
	.record_count = ARRAY_SIZE(records),
	.decode = decode,
	.signal_return = signal_return,
	.guess_vdso_rule = guess_vdso_rule,
};
