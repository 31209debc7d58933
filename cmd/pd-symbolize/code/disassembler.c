#include "cmd/pd-symbolize/code/disassembler.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "cmd/pd-symbolize/code/arm_insns.h"
#include "cmd/pd-symbolize/code/x86_insns.h"
#include "common/base/ranges.h"

/* Each is NULL until its machine is met. */
struct disassembler {
	struct x86_decoder *x86;
	struct arm_decoder *arm;
};

struct disassembler *disassembler_new(void)
{
	return xcalloc(1, sizeof(struct disassembler));
}

void disassembler_free(struct disassembler *disassembler)
{
	if (!disassembler)
		return;
	x86_decoder_free(disassembler->x86);
	arm_decoder_free(disassembler->arm);
	free(disassembler);
}

bool disassembler_prepare(struct disassembler *disassembler, uint16_t machine, struct error *err)
{
	if (machine == EM_X86_64 || machine == EM_386)
		return (disassembler->x86 = disassembler->x86 ?: x86_decoder_new());
	if (machine == EM_AARCH64 || machine == EM_ARM)
		return (disassembler->arm = disassembler->arm ?: arm_decoder_new(err));
	return fail(err, "pd disassembles only x86 and ARM code; use objdump, with --sort vaddr");
}

/* The bytes up to the next mark. */
static struct code_bytes next_stretch(const struct function_code *code)
{
	struct code_bytes stretch = { code->bytes.at, code->bytes.left, code->address,
				      code->machine == EM_X86_64    ? SET_X86_64
				      : code->machine == EM_386	    ? SET_I386
				      : code->machine == EM_AARCH64 ? SET_AARCH64
								    : SET_ARM };
	if (!code->marks)
		return stretch;
	const struct set_mark *marks = code->marks->items;
	const size_t passed =
		count_starting_by(marks, code->marks->count, sizeof(*marks), code->address);
	if (passed)
		stretch.set = marks[passed - 1].set;
	if (passed < code->marks->count)
		stretch.size = MIN(stretch.size, marks[passed].address - code->address);
	return stretch;
}

static bool decode(struct disassembler *disassembler, struct code_bytes stretch,
		   struct decoded_insn *out)
{
	if (stretch.set == SET_X86_64 || stretch.set == SET_I386)
		return x86_decode_insn(disassembler->x86, stretch, out);
	return stretch.set != SET_DATA && arm_decode_insn(disassembler->arm, stretch, out);
}

/* Marked data comes in aligned words. After a byte that is no instruction, any may start one. */
static void take_as_data(struct code_bytes stretch, bool big_endian, struct decoded_insn *out)
{
	uint32_t size = stretch.set == SET_DATA ? 4 : 1;
	while (size > 1 && (size > stretch.size || stretch.address % size))
		size /= 2;
	struct cursor in = cursor_over(stretch.bytes, size);
	in.big_endian = big_endian;
	const uint32_t value = size == 4   ? cursor_u32(&in)
			       : size == 2 ? cursor_u16(&in)
					   : cursor_u8(&in);
	*out = (struct decoded_insn){ size, INSN_DATA, false, NO_ADDRESS, NO_ADDRESS, "" };
	snprintf(out->text, sizeof(out->text), ".%s 0x%0*" PRIx32,
		 size == 4   ? "word"
		 : size == 2 ? "short"
			     : "byte",
		 2 * (int)size, value);
}

bool disassembler_next(struct disassembler *disassembler, struct function_code *code,
		       struct decoded_insn *out)
{
	if (!code->bytes.left)
		return false;
	const struct code_bytes stretch = next_stretch(code);
	out->kind = INSN_PLAIN;
	out->is_conditional = false;
	out->target = out->operand_address = NO_ADDRESS;
	if (!decode(disassembler, stretch, out))
		take_as_data(stretch, code->bytes.big_endian, out);
	cursor_take(&code->bytes, out->size);
	code->address += out->size;
	return true;
}
