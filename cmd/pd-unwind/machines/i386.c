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

/* How far above the stack pointer the kernel leaves the sigcontext: behind the handler's arguments
 * and, for a handler that takes them, the siginfo and the start of the ucontext. */
enum {
	CONTEXT_PLAIN = 4,
	CONTEXT_WITH_INFO = 12 + 128 + 20
};

static bool sigcontext_rule(int32_t offset, struct rule *rule)
{
	static const uint8_t general[] = { EDI, ESI, EBP, ESP, EBX, EDX, ECX, EAX };
	const int32_t segment_registers = 16, general_to_eip = 40;

	machine_signal_rule(&machine_i386, general, sizeof(general), offset + segment_registers,
			    rule);
	rule_add(rule, EIP, RECIPE_SAVED, general_to_eip);
	return true;
}

static bool signal_return(const struct code *code, uint64_t place, struct rule *rule)
{
	/* mov $__NR_rt_sigreturn, %eax; int $0x80 */
	static const uint8_t with_info[] = { 0xb8, 173, 0, 0, 0, 0xcd, 0x80 };
	/* pop %eax; mov $__NR_sigreturn, %eax; int $0x80 */
	static const uint8_t plain[] = { 0x58, 0xb8, 119, 0, 0, 0, 0xcd, 0x80 };

	if (code_matches(code, place, with_info, sizeof(with_info)) ||
	    code_matches(code, place - 5, with_info, sizeof(with_info)))
		return sigcontext_rule(CONTEXT_WITH_INFO, rule);
	if (code_matches(code, place, plain, sizeof(plain)))
		return sigcontext_rule(CONTEXT_PLAIN, rule);
	if (code_matches(code, place - 1, plain, sizeof(plain)) ||
	    code_matches(code, place - 6, plain, sizeof(plain)))
		return sigcontext_rule(CONTEXT_PLAIN - 4, rule);
	return false;
}

/* By the user's code and stack segments, as a 64-bit or a 32-bit kernel numbers them. */
static bool holds_sigcontext(const struct code *stack, uint64_t offset)
{
	const uint64_t cs = offset + 60, ss = offset + 72;
	return (code_matches(stack, cs, "\x23", 2) && code_matches(stack, ss, "\x2b", 2)) ||
	       (code_matches(stack, cs, "\x73", 2) && code_matches(stack, ss, "\x7b", 2));
}

/* A 64-bit process has no copy of this vDSO to read, and every system call and signal passes
 * through it. __kernel_vsyscall pushes ecx, edx and ebp. */
static bool recognise_vdso_frame(const struct code *stack, const struct registers *live,
				 struct rule *rule)
{
	if (!live && holds_sigcontext(stack, CONTEXT_PLAIN))
		return sigcontext_rule(CONTEXT_PLAIN, rule);
	if (!live)
		return holds_sigcontext(stack, CONTEXT_WITH_INFO) &&
		       sigcontext_rule(CONTEXT_WITH_INFO, rule);

	struct cursor pushed = code_at(stack, 0);
	const uint32_t ebp = cursor_u32(&pushed), edx = cursor_u32(&pushed);
	const uint32_t ecx = cursor_u32(&pushed);
	if (!registers_know(live, EDX) || !registers_know(live, EBP) || live->values[EDX] != edx)
		return false;
	rule_start(rule, ESP, 16, EIP);
	rule_add(rule, EBP, RECIPE_SAVED, -16);
	rule_add(rule, EIP, RECIPE_SAVED, -4);
	/* On the way in, sysenter keeps esp in ebp, and syscall keeps ecx there. */
	const uint64_t now = live->values[EBP];
	return now == ebp || now == live->values[ESP] || now == ecx;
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
	.recognise_vdso_frame = recognise_vdso_frame,
};
