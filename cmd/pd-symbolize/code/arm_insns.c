#include "cmd/pd-symbolize/code/arm_insns.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>

#include "common/base/cursor.h"

#define TEXT_OF(number) #number
#define LIBRARY_OF_VERSION(major) "libcapstone.so." TEXT_OF(major)
#define LOOK_UP(decoder, name) ((decoder)->name = dlsym((decoder)->library, "cs_" #name))

struct arm_decoder {
	void *library;
	__typeof__(cs_open) *open;
	__typeof__(cs_close) *close;
	__typeof__(cs_option) *option;
	__typeof__(cs_disasm_iter) *disasm_iter;
	csh handle; /* 0, or ready for what `expected` is the start of */
	struct code_bytes expected;
};

struct arm_decoder *arm_decoder_new(struct error *err)
{
	struct arm_decoder *decoder = xcalloc(1, sizeof(*decoder));
	decoder->library = dlopen(LIBRARY_OF_VERSION(CS_API_MAJOR), RTLD_LAZY | RTLD_LOCAL);
	if (decoder->library && LOOK_UP(decoder, open) && LOOK_UP(decoder, close) &&
	    LOOK_UP(decoder, option) && LOOK_UP(decoder, disasm_iter))
		return decoder;
	error_set(err, "ARM code needs the Capstone library: %s", dlerror());
	arm_decoder_free(decoder);
	return NULL;
}

void arm_decoder_free(struct arm_decoder *decoder)
{
	if (!decoder)
		return;
	if (decoder->handle)
		decoder->close(&decoder->handle);
	if (decoder->library)
		dlclose(decoder->library);
	free(decoder);
}

/* A new handle is the one way to end an `it` block that other code has left open. */
static bool prepare_handle(struct arm_decoder *decoder, struct code_bytes code)
{
	if (decoder->handle && decoder->expected.set == code.set &&
	    (decoder->expected.bytes == code.bytes || code.set != SET_THUMB))
		return true;
	if (decoder->handle)
		decoder->close(&decoder->handle);
	const bool is_wide = code.set == SET_AARCH64;
	return decoder->open(is_wide ? CS_ARCH_ARM64 : CS_ARCH_ARM,
			     code.set == SET_THUMB ? CS_MODE_THUMB : CS_MODE_ARM,
			     &decoder->handle) == CS_ERR_OK &&
	       (is_wide || decoder->option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON) == CS_ERR_OK);
}

/* The signed count of instructions in a field of the word, as a distance in bytes. */
static uint64_t distance_in(uint32_t word, unsigned low_bit, unsigned bits)
{
	const uint64_t field = word >> low_bit & ((1U << bits) - 1), sign = 1U << (bits - 1);
	return ((field ^ sign) - sign) * 4;
}

/* By the encoding, since Capstone 4 does not know the branches that check a pointer's signature. */
static void classify_aarch64(uint32_t word, uint64_t address, struct decoded_insn *out)
{
	if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
		out->kind = word >> 31 ? INSN_CALL : INSN_JUMP;
		out->target = address + distance_in(word, 0, 26);
	} else if ((word & 0xff000000) == 0x54000000 || (word & 0x7c000000) == 0x34000000) {
		const bool tests_bit = (word & 0x7e000000) == 0x36000000; /* not b.cond or cbz */
		out->kind = INSN_JUMP;
		out->is_conditional = true;
		out->target = address + distance_in(word, 5, tests_bit ? 14 : 19);
	} else if ((word & 0xfe000000) == 0xd6000000) { /* br, blr, ret and their kin */
		const unsigned operation = word >> 21 & 7;
		out->kind = operation == 0 ? INSN_JUMP : operation == 1 ? INSN_CALL : INSN_RETURN;
	}
}

static bool writes_pc(const cs_arm *arm)
{
	for (uint8_t i = 0; i < arm->op_count; i++)
		if (arm->operands[i].type == ARM_OP_REG && arm->operands[i].reg == ARM_REG_PC &&
		    arm->operands[i].access & CS_AC_WRITE)
			return true;
	return false;
}

static enum insn_kind arm_kind(const cs_insn *insn)
{
	const cs_arm *arm = &insn->detail->arm;
	const bool goes_to_lr = arm->op_count &&
				arm->operands[arm->op_count - 1].type == ARM_OP_REG &&
				arm->operands[arm->op_count - 1].reg == ARM_REG_LR;
	switch (insn->id) {
	case ARM_INS_BL:
	case ARM_INS_BLX:
		return INSN_CALL;
	case ARM_INS_BX:
		return goes_to_lr ? INSN_RETURN : INSN_JUMP;
	case ARM_INS_B:
	case ARM_INS_CBZ:
	case ARM_INS_CBNZ:
	case ARM_INS_TBB:
	case ARM_INS_TBH:
		return INSN_JUMP;
	default:
		if (!writes_pc(arm))
			return INSN_PLAIN;
		return insn->id == ARM_INS_POP || goes_to_lr || strstr(insn->op_str, "sp")
			       ? INSN_RETURN
			       : INSN_JUMP;
	}
}

static void classify_arm(const cs_insn *insn, struct decoded_insn *out)
{
	const cs_arm *arm = &insn->detail->arm;
	const bool compares = insn->id == ARM_INS_CBZ || insn->id == ARM_INS_CBNZ;
	out->kind = arm_kind(insn);
	out->is_conditional = out->kind != INSN_PLAIN &&
			      (compares || (arm->cc != ARM_CC_AL && arm->cc != ARM_CC_INVALID));
	if ((compares || insn->id == ARM_INS_B || out->kind == INSN_CALL) && arm->op_count &&
	    arm->operands[arm->op_count - 1].type == ARM_OP_IMM)
		out->target = (uint32_t)arm->operands[arm->op_count - 1].imm;
}

static void write_text(const cs_insn *insn, struct decoded_insn *out)
{
	if (out->target == NO_ADDRESS) {
		snprintf(out->text, sizeof(out->text), "%s%s%s", insn->mnemonic,
			 *insn->op_str ? " " : "", insn->op_str);
		return;
	}
	/* Versions of Capstone spell a target in different ways. */
	const char *comma = strrchr(insn->op_str, ',');
	snprintf(out->text, sizeof(out->text), "%s %.*s%s0x%" PRIx64, insn->mnemonic,
		 comma ? (int)(comma - insn->op_str) : 0, insn->op_str, comma ? ", " : "",
		 out->target);
}

bool arm_decode_insn(struct arm_decoder *decoder, struct code_bytes code, struct decoded_insn *out)
{
	/* Instructions are little-endian even where data is not. */
	struct cursor in = cursor_over(code.bytes, code.size);
	uint32_t word = code.set == SET_THUMB ? cursor_u16(&in) : cursor_u32(&in);
	if (code.set == SET_THUMB && word >= 0xe800)
		word = word << 16 | cursor_u16(&in);
	if (in.overran || !prepare_handle(decoder, code))
		return false;
	out->size = code.size - in.left;
	decoder->expected = (struct code_bytes){ .bytes = in.at, .set = code.set };
	if (code.set == SET_AARCH64)
		classify_aarch64(word, code.address, out);

	cs_detail detail;
	cs_insn insn = { .detail = &detail };
	code.size = out->size;
	if (!decoder->disasm_iter(decoder->handle, &code.bytes, &code.size, &code.address, &insn)) {
		snprintf(out->text, sizeof(out->text), ".inst 0x%0*" PRIx32, 2 * (int)out->size,
			 word);
		return true;
	}
	if (code.set != SET_AARCH64)
		classify_arm(&insn, out);
	write_text(&insn, out);
	return true;
}
