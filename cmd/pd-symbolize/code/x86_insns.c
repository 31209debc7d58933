#include "cmd/pd-symbolize/code/x86_insns.h"

#include <Zydis/Zydis.h>

#include "common/base/text.h"

struct x86_decoder {
	ZydisDecoder wide, narrow;
	ZydisFormatter formatter;
};

struct x86_insn {
	ZydisDecodedInstruction head;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

struct x86_decoder *x86_decoder_new(void)
{
	static const struct {
		ZydisFormatterProperty name;
		ZyanUPointer value;
	} STYLE[] = {
		{ ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE },
		{ ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE },
		{ ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED },
	};
	struct x86_decoder *decoder = xmalloc(sizeof(*decoder));
	ZydisDecoderInit(&decoder->wide, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisDecoderInit(&decoder->narrow, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
	ZydisFormatterInit(&decoder->formatter, ZYDIS_FORMATTER_STYLE_ATT);
	for (size_t i = 0; i < ARRAY_SIZE(STYLE); i++)
		ZydisFormatterSetProperty(&decoder->formatter, STYLE[i].name, STYLE[i].value);
	return decoder;
}

void x86_decoder_free(struct x86_decoder *decoder)
{
	free(decoder);
}

static const char *size_letter(unsigned bits)
{
	return bits == 8 ? "b" : bits == 16 ? "w" : bits == 32 ? "l" : bits == 64 ? "q" : "";
}

static const char *x87_size_letters(const ZydisDecodedOperand *memory)
{
	switch (memory->element_type) {
	case ZYDIS_ELEMENT_TYPE_FLOAT32:
		return "s";
	case ZYDIS_ELEMENT_TYPE_FLOAT64:
		return "l";
	case ZYDIS_ELEMENT_TYPE_FLOAT80:
		return "t";
	case ZYDIS_ELEMENT_TYPE_INT:
		return memory->size == 16 ? "s" : memory->size == 32 ? "l" : "ll";
	default:
		return "";
	}
}

/* The size of a memory operand is spelled out where no register tells it. */
static const char *size_suffix(const struct x86_insn *insn)
{
	const ZydisInstructionCategory category = insn->head.meta.category;
	const bool is_shift = category == ZYDIS_CATEGORY_SHIFT || category == ZYDIS_CATEGORY_ROTATE;
	const ZydisDecodedOperand *first = &insn->operands[0];
	if (!insn->head.operand_count_visible || first->type != ZYDIS_OPERAND_TYPE_MEMORY)
		return "";
	if (category == ZYDIS_CATEGORY_X87_ALU)
		return x87_size_letters(first);
	if (insn->head.operand_count_visible > 1 && !is_shift &&
	    insn->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER)
		return "";
	const bool has_sizes = is_shift || category == ZYDIS_CATEGORY_BINARY ||
			       category == ZYDIS_CATEGORY_LOGICAL ||
			       category == ZYDIS_CATEGORY_DATAXFER ||
			       insn->head.mnemonic == ZYDIS_MNEMONIC_BT ||
			       insn->head.mnemonic == ZYDIS_MNEMONIC_BTC ||
			       insn->head.mnemonic == ZYDIS_MNEMONIC_BTR ||
			       insn->head.mnemonic == ZYDIS_MNEMONIC_BTS;
	return has_sizes ? size_letter(first->size) : "";
}

static char *add_condition(char *at, const char *name, size_t stem_size)
{
	static const char *const USUAL[][2] = { { "z", "e" },	{ "nz", "ne" }, { "nb", "ae" },
						{ "nbe", "a" }, { "nl", "ge" }, { "nle", "g" } };
	for (size_t i = 0; i < ARRAY_SIZE(USUAL); i++)
		if (!strcmp(name + stem_size, USUAL[i][0]))
			return stpcpy(mempcpy(at, name, stem_size), USUAL[i][1]);
	return stpcpy(at, name);
}

/* Where the result is not in %st, AT&T's fsub is Intel's fsubr, and likewise for fdiv. */
static bool is_reversed_by_att(const struct x86_insn *insn, const char *name)
{
	return insn->head.meta.category == ZYDIS_CATEGORY_X87_ALU && insn->head.opcode != 0xd8 &&
	       insn->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       (starts_with(name, "fsub") || starts_with(name, "fdiv"));
}

/* Zydis has Intel's mnemonics, and gives them suffixes that no assembler knows, as in movsdq. */
static char *add_mnemonic(char *at, const struct x86_insn *insn, const char *name)
{
	switch (insn->head.mnemonic) {
	case ZYDIS_MNEMONIC_MOVZX:
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
		at = stpcpy(mempcpy(at, name, strlen("movz")), size_letter(insn->operands[1].size));
		return stpcpy(at, size_letter(insn->operands[0].size));
	case ZYDIS_MNEMONIC_CWDE:
		return stpcpy(at, "cwtl");
	case ZYDIS_MNEMONIC_CDQE:
		return stpcpy(at, "cltq");
	case ZYDIS_MNEMONIC_CDQ:
		return stpcpy(at, "cltd");
	case ZYDIS_MNEMONIC_CQO:
		return stpcpy(at, "cqto");
	default:
		break;
	}
	if (is_reversed_by_att(insn, name))
		return stpcpy(stpcpy(mempcpy(at, name, 4), name[4] == 'r' ? "" : "r"),
			      name + 4 + (name[4] == 'r'));
	switch (insn->head.meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return add_condition(at, name, strlen("j"));
	case ZYDIS_CATEGORY_SETCC:
		return add_condition(at, name, strlen("set"));
	case ZYDIS_CATEGORY_CMOV:
		return add_condition(at, name, strlen("cmov"));
	default:
		return stpcpy(stpcpy(at, name), size_suffix(insn));
	}
}

static bool write_text(const struct x86_decoder *decoder, const struct x86_insn *insn,
		       uint64_t address, struct decoded_insn *out)
{
	/* The rest of out->text is room for what is added. */
	char plain[INSN_TEXT_SIZE - 16];
	/* The register of a long nop is only in its encoding. */
	const uint8_t operand_count = insn->head.meta.category == ZYDIS_CATEGORY_WIDENOP
					      ? insn->head.operand_count_visible > 0
					      : insn->head.operand_count_visible;
	ZydisDecodedInstruction head = insn->head;
	head.operand_count_visible = operand_count;
	if (ZYAN_FAILED(ZydisFormatterFormatInstruction(&decoder->formatter, &head, insn->operands,
							operand_count, plain, sizeof(plain),
							address, NULL)))
		return false;
	const char *name = ZydisMnemonicGetString(insn->head.mnemonic);
	const char *word = strstr(plain, name);
	if (!word) {
		stpcpy(out->text, plain);
		return true;
	}
	char *at = add_mnemonic(mempcpy(out->text, plain, word - plain), insn, name);
	const char *operands = strchrnul(word, ' ');
	const bool is_indirect =
		(out->kind == INSN_JUMP || out->kind == INSN_CALL) && out->target == NO_ADDRESS;
	if (is_indirect && *operands && operands[1] != '*') {
		at = stpcpy(at, " *");
		operands++;
	}
	stpcpy(at, operands);
	return true;
}

static enum insn_kind kind_of(const ZydisDecodedInstruction *head)
{
	/* Zydis counts these two as jumps, but as a rule they go on. */
	if (head->mnemonic == ZYDIS_MNEMONIC_XEND || head->mnemonic == ZYDIS_MNEMONIC_XABORT)
		return INSN_PLAIN;
	switch (head->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
	case ZYDIS_CATEGORY_UNCOND_BR:
		return INSN_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return INSN_CALL;
	case ZYDIS_CATEGORY_RET:
		return INSN_RETURN;
	default:
		return INSN_PLAIN;
	}
}

static void find_addresses(const struct x86_insn *insn, uint64_t address, struct decoded_insn *out)
{
	for (uint8_t i = 0; i < insn->head.operand_count_visible; i++) {
		const ZydisDecodedOperand *operand = &insn->operands[i];
		const bool is_target =
			operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative;
		const bool is_by_rip = operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
				       operand->mem.base == ZYDIS_REGISTER_RIP;
		ZyanU64 found;
		if ((is_target || is_by_rip) &&
		    ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&insn->head, operand, address, &found)))
			*(is_target ? &out->target : &out->operand_address) = found;
	}
}

bool x86_decode_insn(const struct x86_decoder *decoder, struct code_bytes code,
		     struct decoded_insn *out)
{
	struct x86_insn insn;
	if (ZYAN_FAILED(
		    ZydisDecoderDecodeFull(code.set == SET_I386 ? &decoder->narrow : &decoder->wide,
					   code.bytes, code.size, &insn.head, insn.operands)))
		return false;
	out->size = insn.head.length;
	out->kind = kind_of(&insn.head);
	out->is_conditional =
		out->kind == INSN_JUMP && insn.head.meta.category == ZYDIS_CATEGORY_COND_BR;
	find_addresses(&insn, code.address, out);
	return write_text(decoder, &insn, code.address, out);
}
