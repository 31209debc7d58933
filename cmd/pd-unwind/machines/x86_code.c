#include "cmd/pd-unwind/machines/x86_code.h"

#define LONGEST_INSTRUCTION 15
#define ESCAPED 0x100 /* added to an opcode that follows 0x0f */
#define VECTOR 0x200 /* stands for every opcode of the three-byte, VEX and EVEX maps */

enum {
	REX_B = 1,
	REX_X = 2,
	REX_R = 4,
	REX_W = 8
};

/* What follows each opcode:
 *   .  nothing          m  ModRM                 x  never in ordinary code
 *   b  a byte           B  ModRM and a byte      p  the opcode is a prefix
 *   z  2 or 4 bytes     Z  ModRM and those       t  ModRM, and for `test` an immediate
 *   w  2 bytes          v  an operand's size     a  an address's size */
static const char plain_operands[] = "mmmmbzxxmmmmbzxx"
				     "mmmmbzxxmmmmbzxx"
				     "mmmmbzpxmmmmbzpx"
				     "mmmmbzpxmmmmbzpx"
				     "................"
				     "................"
				     "xxxmppppzZbBxxxx"
				     "bbbbbbbbbbbbbbbb"
				     "BZxBmmmmmmmmmmmx"
				     "..........x....."
				     "aaaa....bz......"
				     "bbbbbbbbvvvvvvvv"
				     "BBw.xxBZx.xxxbxx"
				     "mmmmxxx.mmmmmmmm"
				     "bbbbxxxxzzxbxxxx"
				     "pxppx.tt..xx..mm";
static const char escaped_operands[] = "xmxxx.xxxxxxxmxx"
				       "mmmmmmmmmmmmmmmm"
				       "xxxxxxxxmmmmmmmm"
				       "x.x..xxxxxxxxxxx"
				       "mmmmmmmmmmmmmmmm"
				       "mmmmmmmmmmmmmmmm"
				       "mmmmmmmmmmmmmmmm"
				       "BBBBmmm.xxxxmmmm"
				       "zzzzzzzzzzzzzzzz"
				       "mmmmmmmmmmmmmmmm"
				       "xx.mBmxxxxxmBmmm"
				       "mmxmxxmmmxBmmmmm"
				       "mmBmBBBm........"
				       "mmmmmmmmmmmmmmmm"
				       "mmmmmmmmmmmmmmmm"
				       "mmmmmmmmmmmmmmmx";

/* One instruction's fields. Registers have their DWARF numbers. */
struct fields {
	const struct machine *machine;
	const uint8_t *by_encoding;
	struct cursor in;
	uint8_t rex;
	bool short_operand, short_address;
	unsigned opcode;
	uint8_t modrm;
	uint8_t reg;
	uint8_t direct; /* the other operand if it is a register, else NO_REGISTER */
	uint8_t base; /* if it is memory at a register plus `displacement`, else NO_REGISTER */
	int32_t displacement, immediate;
};

static bool is_64_bit(const struct fields *f)
{
	return f->machine->word_size == 8;
}

static uint8_t register_at(const struct fields *f, unsigned low_bits, unsigned rex_bit)
{
	return f->by_encoding[(low_bits & 7) | (f->rex & rex_bit ? 8 : 0)];
}

static unsigned opcode_extension(const struct fields *f)
{
	return bits_of(f->modrm, 3, 3);
}

static char vector_operands(struct fields *f, unsigned map)
{
	const uint8_t opcode = cursor_u8(&f->in);
	f->opcode = VECTOR;
	if (map != 1)
		return map == 3 ? 'B' : 'm';
	const char operands = escaped_operands[opcode];
	return opcode == 0x77 || operands == 'B' ? operands : 'm';
}

/* Reads up to the end of the opcode, and returns its letter from the tables above. */
static char read_opcode(struct fields *f)
{
	uint8_t byte = cursor_u8(&f->in);
	for (; plain_operands[byte] == 'p'; byte = cursor_u8(&f->in)) {
		f->short_operand |= byte == 0x66;
		f->short_address |= byte == 0x67;
	}
	if (is_64_bit(f) && (byte & 0xf0) == 0x40) {
		f->rex = byte;
		byte = cursor_u8(&f->in);
	}
	f->opcode = byte;
	if (byte == 0xc5 || byte == 0xc4 || byte == 0x62) {
		const uint8_t *prefix = cursor_take(&f->in, byte == 0xc5   ? 1
							    : byte == 0xc4 ? 2
									   : 3);
		return vector_operands(f, prefix && byte != 0xc5 ? prefix[0] & 7 : 1);
	}
	if (byte != 0x0f)
		return plain_operands[byte];
	byte = cursor_u8(&f->in);
	if (byte == 0x38 || byte == 0x3a)
		return vector_operands(f, byte == 0x38 ? 2 : 3);
	f->opcode = ESCAPED + byte;
	return escaped_operands[byte];
}

static void read_modrm(struct fields *f)
{
	f->modrm = cursor_u8(&f->in);
	f->reg = register_at(f, f->modrm >> 3, REX_R);
	const unsigned mode = f->modrm >> 6;
	unsigned base = f->modrm & 7;
	if (mode == 3) {
		f->direct = register_at(f, base, REX_B);
		return;
	}
	bool indexed = false;
	if (base == 4) {
		const uint8_t sib = cursor_u8(&f->in);
		base = sib & 7;
		indexed = bits_of(sib, 3, 3) != 4 || (f->rex & REX_X);
	}
	const bool absolute = mode == 0 && base == 5;
	if (mode == 1)
		f->displacement = signed_bits_of(cursor_u8(&f->in), 0, 8);
	else if (mode == 2 || absolute)
		f->displacement = (int32_t)cursor_u32(&f->in);
	if (!indexed && !absolute)
		f->base = register_at(f, base, REX_B);
}

static unsigned immediate_size(const struct fields *f, char operands)
{
	const unsigned usual = f->short_operand && !(f->rex & REX_W) ? 2 : 4;
	switch (operands) {
	case 'b':
	case 'B':
		return 1;
	case 'w':
		return 2;
	case 'z':
	case 'Z':
		return usual;
	case 'v':
		return f->rex & REX_W ? 8 : usual;
	case 'a':
		return f->machine->word_size >> f->short_address;
	case 't':
		return opcode_extension(f) > 1 ? 0 : f->opcode & 1 ? usual : 1;
	default:
		return 0;
	}
}

static bool read_fields(struct fields *f)
{
	const char operands = read_opcode(f);
	if (operands == 'x' || operands == 'p' || (f->short_address && !is_64_bit(f)))
		return false;
	if (operands == 'm' || operands == 'B' || operands == 'Z' || operands == 't')
		read_modrm(f);
	const unsigned size = immediate_size(f, operands);
	if (size == 1)
		f->immediate = signed_bits_of(cursor_u8(&f->in), 0, 8);
	else if (size == 4)
		f->immediate = (int32_t)cursor_u32(&f->in);
	else
		cursor_take(&f->in, size);
	return !f->in.overran;
}

static void move_stack(const struct fields *f, int words, struct instruction *out)
{
	const struct machine *machine = f->machine;
	instruction_add(out, EFFECT_SET, machine->sp, machine->sp, words * machine->word_size);
}

static void pop(const struct fields *f, unsigned reg, struct instruction *out)
{
	instruction_add(out, EFFECT_LOAD, reg, f->machine->sp, 0);
	move_stack(f, 1, out);
}

/* `reg` becomes `base` + `offset`, or is loaded from there, if that is a whole, known address. */
static void assign(const struct fields *f, enum effect_kind kind, unsigned reg, unsigned base,
		   int32_t offset, struct instruction *out)
{
	const bool whole = is_64_bit(f) ? f->rex & REX_W : !f->short_operand;
	if (reg == NO_REGISTER)
		return;
	if (whole && base != NO_REGISTER)
		instruction_add(out, kind, reg, base, offset);
	else
		instruction_add(out, EFFECT_CLOBBER, reg, 0, 0);
}

static void clobber(const struct fields *f, unsigned reg, struct instruction *out)
{
	assign(f, EFFECT_CLOBBER, reg, NO_REGISTER, 0, out);
}

static void describe_arithmetic(const struct fields *f, struct instruction *out)
{
	enum {
		ADD = 0,
		SUBTRACT = 5,
		COMPARISON = 7
	};
	const unsigned operation = opcode_extension(f);
	if (operation == ADD)
		assign(f, EFFECT_SET, f->direct, f->direct, f->immediate, out);
	else if (operation == SUBTRACT && f->immediate != INT32_MIN)
		assign(f, EFFECT_SET, f->direct, f->direct, -f->immediate, out);
	else if (operation != COMPARISON)
		clobber(f, f->direct, out);
}

/* A jump through the GOT is a tail call. In a PLT's first entry it follows a push of another GOT
 * entry, and the stub that led there has pushed a word too. */
static void describe_indirect_jump(const struct fields *f, const struct code *code, uint64_t place,
				   struct instruction *out)
{
	const bool through_got = f->modrm == 0x25 || (f->modrm == 0xa3 && !is_64_bit(f));
	const uint8_t push[] = { 0xff, f->modrm | 0x10 };
	out->flow = through_got ? FLOW_RETURN : FLOW_UNKNOWN;
	if (code_matches(code, place - 6, push, sizeof(push)))
		move_stack(f, 2, out);
	pop(f, f->machine->return_register, out);
}

static void describe_group_5(const struct fields *f, const struct code *code, uint64_t place,
			     struct instruction *out)
{
	enum {
		DECREMENT = 1,
		CALL = 2,
		JUMP = 4,
		PUSH = 6
	};
	const unsigned operation = opcode_extension(f);
	if (operation == CALL)
		out->flow = FLOW_INDIRECT_CALL;
	else if (operation == JUMP)
		describe_indirect_jump(f, code, place, out);
	else if (operation == PUSH)
		move_stack(f, -1, out);
	else if (operation > DECREMENT)
		out->flow = FLOW_UNKNOWN;
}

/* False if the instruction does not simply change registers. */
static bool describe_data(const struct fields *f, struct instruction *out)
{
	const struct machine *machine = f->machine;
	switch (f->opcode) {
	case 0x00 ... 0x37: /* add, or, and, sub, xor and the like, on whole registers */
		if ((f->opcode & 5) == 1)
			clobber(f, f->opcode & 2 ? f->reg : f->direct, out);
		return true;
	case 0x50 ... 0x57:
		move_stack(f, -1, out);
		instruction_add(out, EFFECT_STORE, register_at(f, f->opcode, REX_B), machine->sp,
				0);
		return true;
	case 0x58 ... 0x5f:
		pop(f, register_at(f, f->opcode, REX_B), out);
		return true;
	case 0x68: /* push an immediate */
	case 0x6a:
	case 0x9c: /* pushf */
	case 0x9d: /* popf */
		move_stack(f, f->opcode == 0x9d ? 1 : -1, out);
		return true;
	case 0x81:
	case 0x83:
		describe_arithmetic(f, out);
		return true;
	case 0x87: /* xchg */
		clobber(f, f->reg, out);
		clobber(f, f->direct, out);
		return true;
	case 0x89: /* mov from a register */
		if (f->base != NO_REGISTER)
			instruction_add(out, EFFECT_STORE, f->reg, f->base, f->displacement);
		assign(f, EFFECT_SET, f->direct, f->reg, 0, out);
		return true;
	case 0x8b: /* mov to a register */
		if (f->direct != NO_REGISTER)
			assign(f, EFFECT_SET, f->reg, f->direct, 0, out);
		else
			assign(f, EFFECT_LOAD, f->reg, f->base, f->displacement, out);
		return true;
	case 0x8d: /* lea */
		assign(f, EFFECT_SET, f->reg, f->base, f->displacement, out);
		return true;
	case 0xc9: /* leave */
		instruction_add(out, EFFECT_SET, machine->sp, machine->fp, 0);
		pop(f, machine->fp, out);
		return true;
	default:
		return false;
	}
}

static enum flow flow_of(const struct fields *f)
{
	switch (f->opcode) {
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
	case ESCAPED + 0x80 ... ESCAPED + 0x8f:
		return FLOW_BRANCH;
	case 0x8d: /* i386 pads with a lea that changes nothing */
		return f->reg == f->base && !f->displacement ? FLOW_PADDING : FLOW_NEXT;
	case 0x90:
	case ESCAPED + 0x1f:
		return FLOW_PADDING;
	case 0xc2:
	case 0xc3:
		return FLOW_RETURN;
	case 0xcd:
	case ESCAPED + 0x05:
	case ESCAPED + 0x34:
		return FLOW_SYSTEM_CALL;
	case 0xe8:
		return FLOW_CALL;
	case 0xe9:
	case 0xeb:
		return FLOW_JUMP;
	default:
		return FLOW_NEXT;
	}
}

void x86_decode(const struct machine *machine, const uint8_t *by_encoding, const struct code *code,
		uint64_t place, struct instruction *out)
{
	struct fields f = {
		.machine = machine,
		.by_encoding = by_encoding,
		.in = code_at(code, place),
		.direct = NO_REGISTER,
		.base = NO_REGISTER,
	};
	if (f.in.left > LONGEST_INSTRUCTION)
		f.in.left = LONGEST_INSTRUCTION;
	const size_t available = f.in.left;
	if (!read_fields(&f))
		return;

	out->size = available - f.in.left;
	out->target = place + out->size + f.immediate;
	out->flow = flow_of(&f);
	if (describe_data(&f, out))
		return;
	if (f.opcode == 0xff) {
		describe_group_5(&f, code, place, out);
	} else if (out->flow == FLOW_RETURN) {
		pop(&f, machine->return_register, out);
	} else if (out->flow == FLOW_CALL && !f.immediate && !is_64_bit(&f)) {
		/* Position-independent code calls the next instruction to learn its address. */
		out->flow = FLOW_NEXT;
		move_stack(&f, -1, out);
	}
}
