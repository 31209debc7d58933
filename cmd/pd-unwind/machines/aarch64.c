#include "cmd/pd-unwind/machines/machine.h"

enum {
	X16 = 16,
	X17,
	X19 = 19,
	FP = 29,
	LR,
	SP,
	PC
};

#define NOP 0xd503201f
#define SVC 0xd4000001

static void decode_branch(uint32_t word, uint64_t place, struct instruction *out)
{
	const unsigned reg = bits_of(word, 5, 5);
	if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
		out->flow = word >> 31 ? FLOW_CALL : FLOW_JUMP;
		out->target = place + signed_bits_of(word, 0, 26) * 4;
	} else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
		out->flow = FLOW_BRANCH; /* b.cond, cbz, cbnz */
		out->target = place + signed_bits_of(word, 5, 19) * 4;
	} else if ((word & 0x7e000000) == 0x36000000) { /* tbz, tbnz */
		out->flow = FLOW_BRANCH;
		out->target = place + signed_bits_of(word, 5, 14) * 4;
	} else if ((word & 0xfefff000) == 0xd63f0000) { /* blr, with or without authentication */
		out->flow = FLOW_INDIRECT_CALL;
	} else if (word == 0xd65f03c0 || (word & ~0x400U) == 0xd65f0bff) { /* ret, retaa, retab */
		out->flow = FLOW_RETURN;
	} else if ((word & 0xfffffc1f) == 0xd61f0000) { /* br: stubs and tail calls use these two */
		out->flow = reg == X16 || reg == X17 ? FLOW_RETURN : FLOW_UNKNOWN;
	} else if (word == SVC) {
		out->flow = FLOW_SYSTEM_CALL;
	} else if (word == NOP) {
		out->flow = FLOW_PADDING;
	} else if ((word & 0xffc00000) != 0xd5000000) { /* all but hints, barriers and mrs */
		out->flow = FLOW_UNKNOWN;
	}
}

struct transfer {
	bool load;
	bool general; /* of whole x registers */
	bool before, after; /* when the base register is moved */
	int32_t offset;
	unsigned count;
};

static void add_transfer(uint32_t word, struct transfer transfer, struct instruction *out)
{
	const unsigned base = bits_of(word, 5, 5);
	const unsigned regs[] = { bits_of(word, 0, 5), bits_of(word, 10, 5) };
	for (unsigned i = 0; transfer.general && i < transfer.count; i++)
		if (regs[i] != SP) /* here that number is the zero register */
			instruction_add(out, transfer.load ? EFFECT_LOAD : EFFECT_STORE, regs[i],
					base, (transfer.after ? 0 : transfer.offset) + 8 * (int)i);
	if (transfer.before || transfer.after)
		instruction_add(out, EFFECT_SET, base, base, transfer.offset);
}

static void decode_memory(uint32_t word, struct instruction *out)
{
	const bool vector = bits_of(word, 26, 1);
	const unsigned width = word >> 30;
	struct transfer transfer = { .load = bits_of(word, 22, 1), .count = 1 };
	if ((word & 0x3a000000) == 0x28000000) { /* ldp, stp */
		transfer.general = !vector && width == 2;
		transfer.after = bits_of(word, 23, 2) == 1;
		transfer.before = bits_of(word, 23, 2) == 3;
		transfer.offset = signed_bits_of(word, 15, 7) * (4 << (vector ? width : width / 2));
		transfer.count = 2;
	} else if ((word & 0x3b200000) == 0x38000000) { /* ldr, str with a signed offset */
		transfer.general = !vector && width == 3;
		transfer.after = bits_of(word, 10, 2) == 1;
		transfer.before = bits_of(word, 10, 2) == 3;
		transfer.offset = signed_bits_of(word, 12, 9);
	} else if ((word & 0xff800000) == 0xf9000000) { /* ldr, str with a scaled offset */
		transfer.general = true;
		transfer.offset = (int32_t)bits_of(word, 10, 12) * 8;
	}
	add_transfer(word, transfer, out);
}

static void decode(const struct code *code, uint64_t place, struct instruction *out)
{
	struct cursor in = code_at(code, place);
	const uint32_t word = cursor_u32(&in);
	if (place % 4 || word >> 16 == 0)
		return;
	out->size = 4;
	out->flow = FLOW_NEXT;

	const unsigned reg = bits_of(word, 0, 5);
	if ((word & 0x1c000000) == 0x14000000) {
		decode_branch(word, place, out);
	} else if ((word & 0x0a000000) == 0x08000000) {
		decode_memory(word, out);
	} else if ((word & 0xbf800000) == 0x91000000) { /* add, sub with an immediate */
		const int32_t amount = (int32_t)bits_of(word, 10, 12)
				       << (12 * bits_of(word, 22, 1));
		instruction_add(out, EFFECT_SET, reg, bits_of(word, 5, 5),
				bits_of(word, 30, 1) ? -amount : amount);
	} else if ((word & 0xbfe00000) == 0x8b200000 || (word & 0xff800000) == 0x92000000) {
		instruction_add(out, EFFECT_CLOBBER, reg, 0, 0); /* the other ways to write sp */
	}
}

/* The kernel leaves a siginfo, the start of a ucontext and a fault address below the registers. */
enum {
	SIGNAL_REGISTERS = 128 + 176 + 8,
	SIGNAL_VECTORS = SIGNAL_REGISTERS + 280
};

static bool sigcontext_rule(struct rule *rule)
{
	machine_signal_rule(&machine_aarch64, NULL, PC + 1, SIGNAL_REGISTERS, rule);
	return true;
}

static bool signal_return(const struct code *code, uint64_t place, struct rule *rule)
{
	/* mov x8, #__NR_rt_sigreturn; svc #0 */
	static const uint8_t load[] = { 0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4 };
	return (code_matches(code, place, load, sizeof(load)) ||
		code_matches(code, place - 4, load, sizeof(load))) &&
	       sigcontext_rule(rule);
}

static bool recognise_vdso_frame(const struct code *stack, const struct registers *live,
				 struct rule *rule)
{
	static const uint8_t fpsimd_magic[] = { 0x01, 0x80, 0x50, 0x46 };
	return !live && code_matches(stack, SIGNAL_VECTORS, fpsimd_magic, sizeof(fpsimd_magic)) &&
	       sigcontext_rule(rule);
}

static const struct record_layout records[] = { { .pointer = FP } };

const struct machine machine_aarch64 = {
	.arch = ARCH_AARCH64,
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	.register_count = PC + 1,
	.pc = PC,
	.sp = SP,
	.fp = FP,
	.return_register = LR,
	.has_link_register = true,
	.preserved = REGISTER_BIT(FP + 1) - REGISTER_BIT(X19),
	/* A signature takes the bits above the address. snapshot_take() narrows this for kernels
	 * that give a process fewer than 48. */
	.address_mask = REGISTER_BIT(48) - 1,
	.records = records,
	.record_count = ARRAY_SIZE(records),
	.records_float = true,
	.decode = decode,
	.signal_return = signal_return,
	.recognise_vdso_frame = recognise_vdso_frame,
};
