/* A conditional instruction is taken to run, since that is one of the ways through the code. */
#include "cmd/pd-unwind/machines/arm_code.h"

#define ALWAYS 0xe

static void clobber(unsigned reg, struct instruction *out)
{
	if (reg == ARM_PC)
		out->flow = FLOW_UNKNOWN;
	else
		instruction_add(out, EFFECT_CLOBBER, reg, 0, 0);
}

static void set(unsigned reg, unsigned base, uint32_t amount, bool add, struct instruction *out)
{
	if (reg == ARM_PC && base == ARM_LR && !amount)
		out->flow = FLOW_RETURN;
	else if (reg == ARM_PC || base == ARM_PC || amount > INT32_MAX)
		clobber(reg, out);
	else
		instruction_add(out, EFFECT_SET, reg, base,
				add ? (int32_t)amount : -(int32_t)amount);
}

/* Loading the pc from the stack is a return; a PLT stub loads it through ip. */
static void transfer(bool load, unsigned reg, unsigned base, int32_t offset,
		     struct instruction *out)
{
	if (!load || reg != ARM_PC) {
		instruction_add(out, load ? EFFECT_LOAD : EFFECT_STORE, reg, base, offset);
	} else if (base == ARM_SP || base == ARM_R11) {
		instruction_add(out, EFFECT_LOAD, ARM_LR, base, offset);
		out->flow = FLOW_RETURN;
	} else {
		out->flow = base == ARM_IP ? FLOW_RETURN : FLOW_UNKNOWN;
	}
}

/* How a load or a store finds its address. Both instruction sets have these bits in one order. */
struct addressing {
	unsigned base;
	bool load, indexed, add, write_back;
};

static struct addressing addressing_of(uint32_t word)
{
	return (struct addressing){
		.base = bits_of(word, 16, 4),
		.load = bits_of(word, 20, 1),
		.write_back = bits_of(word, 21, 1),
		.add = bits_of(word, 23, 1),
		.indexed = bits_of(word, 24, 1),
	};
}

/* `second` is -1 for a single register. */
static void transfer_at(struct addressing how, uint32_t amount, unsigned first, int second,
			struct instruction *out)
{
	const int32_t offset = !how.indexed ? 0 : how.add ? (int32_t)amount : -(int32_t)amount;
	transfer(how.load, first, how.base, offset, out);
	if (second >= 0)
		transfer(how.load, second, how.base, offset + 4, out);
	if (how.write_back || !how.indexed)
		set(how.base, how.base, amount, how.add, out);
}

static void transfer_many(struct addressing how, uint32_t list, struct instruction *out)
{
	const int32_t size = 4 * __builtin_popcount(list);
	int32_t offset = (how.add ? 0 : -size) + (how.indexed == how.add ? 4 : 0);
	const unsigned base = how.base;
	/* The base register is loaded last, so that the others are found from its old value. */
	int32_t base_offset = 0;
	for (unsigned reg = 0; reg <= ARM_PC; reg++) {
		if (!bits_of(list, reg, 1))
			continue;
		if (reg == base)
			base_offset = offset;
		else
			transfer(how.load, reg, base, offset, out);
		offset += 4;
	}
	if (bits_of(list, base, 1))
		transfer(how.load, base, base, base_offset, out);
	else if (how.write_back)
		set(base, base, size, how.add, out);
}

/* vpush and vpop, which are spelled alike in both instruction sets. */
static bool decode_vector_stack(uint32_t word, struct instruction *out)
{
	if ((word & 0x0e2f0e00) != 0x0c2d0a00)
		return false;
	set(ARM_SP, ARM_SP, bits_of(word, 0, 8) * 4, bits_of(word, 23, 1), out);
	return true;
}

static uint32_t rotate_right(uint32_t value, unsigned count)
{
	return count ? value >> count | value << (32 - count) : value;
}

static void decode_arm_data(uint32_t word, struct instruction *out)
{
	enum {
		SUBTRACT = 2,
		ADD = 4,
		FIRST_TEST = 8,
		LAST_TEST = 11
	};
	const unsigned reg = bits_of(word, 12, 4), operation = bits_of(word, 21, 4);
	const bool immediate = bits_of(word, 25, 1);

	if ((word & 0x0fffffd0) == 0x012fff10) { /* bx, blx */
		if (bits_of(word, 5, 1))
			out->flow = FLOW_INDIRECT_CALL;
		else
			set(ARM_PC, bits_of(word, 0, 4), 0, true, out);
	} else if ((word & 0x0fffffff) == 0x0320f000) {
		out->flow = FLOW_PADDING;
	} else if ((word & 0x0e5000d0) == 0x004000d0) { /* ldrd, strd */
		struct addressing how = addressing_of(word);
		how.load = !bits_of(word, 5, 1);
		transfer_at(how, bits_of(word, 8, 4) << 4 | bits_of(word, 0, 4), reg, (int)reg | 1,
			    out);
	} else if ((word & 0x0fef0ff0) == 0x01a00000) { /* mov */
		set(reg, bits_of(word, 0, 4), 0, true, out);
	} else if (immediate && (operation == ADD || operation == SUBTRACT)) {
		const uint32_t amount = rotate_right(bits_of(word, 0, 8), 2 * bits_of(word, 8, 4));
		set(reg, bits_of(word, 16, 4), amount, operation == ADD, out);
	} else if ((operation < FIRST_TEST || operation > LAST_TEST) &&
		   (immediate || (word & 0x90) != 0x90)) { /* the latter multiply, load or store */
		clobber(reg, out);
	}
}

static void decode_arm(uint32_t word, uint64_t place, struct instruction *out)
{
	const unsigned condition = word >> 28, kind = bits_of(word, 25, 3);
	if (kind == 5) { /* b, bl, blx */
		const bool call = condition > ALWAYS || bits_of(word, 24, 1);
		out->flow = call ? FLOW_CALL : condition == ALWAYS ? FLOW_JUMP : FLOW_BRANCH;
		out->target = place + 8 + signed_bits_of(word, 0, 24) * 4;
	} else if (condition > ALWAYS || decode_vector_stack(word, out)) {
		return;
	} else if (kind <= 1) {
		decode_arm_data(word, out);
	} else if (kind == 2) { /* ldr, str */
		transfer_at(addressing_of(word), bits_of(word, 0, 12), bits_of(word, 12, 4), -1,
			    out);
	} else if ((word & 0x0e10f010) == 0x0610f000 || (word & 0x0ff000f0) == 0x07f000f0) {
		out->flow = FLOW_UNKNOWN; /* a jump through a table; udf */
	} else if (kind == 4) {
		transfer_many(addressing_of(word), bits_of(word, 0, 16), out);
	} else if (bits_of(word, 24, 4) == 0xf) {
		out->flow = FLOW_SYSTEM_CALL;
	}
}

/* add, mov, bx and blx on any register. */
static void decode_thumb_high(uint32_t half, struct instruction *out)
{
	enum {
		ADD,
		COMPARISON,
		MOVE,
		BRANCH
	};
	const unsigned reg = bits_of(half, 7, 1) << 3 | bits_of(half, 0, 3);
	const unsigned source = bits_of(half, 3, 4), operation = bits_of(half, 8, 2);
	if (operation == ADD)
		clobber(reg, out);
	else if (operation == MOVE)
		set(reg, source, 0, true, out);
	else if (operation == BRANCH && bits_of(half, 7, 1))
		out->flow = FLOW_INDIRECT_CALL;
	else if (operation == BRANCH) /* `bx pc` opens the Thumb entry of a PLT stub */
		set(ARM_PC, source == ARM_PC ? ARM_LR : source, 0, true, out);
}

static void decode_thumb_narrow(uint32_t half, uint64_t place, struct instruction *out)
{
	const unsigned high_reg = bits_of(half, 8, 3), byte = bits_of(half, 0, 8);
	if ((half & 0xfc00) == 0x1c00) { /* adds, subs with two registers */
		set(half & 7, bits_of(half, 3, 3), bits_of(half, 6, 3), !bits_of(half, 9, 1), out);
	} else if ((half & 0xf000) == 0x3000) { /* adds, subs with one */
		set(high_reg, high_reg, byte, !bits_of(half, 11, 1), out);
	} else if (half == 0xbf00 || half == 0x46c0) {
		out->flow = FLOW_PADDING;
	} else if ((half & 0xfc00) == 0x4400) {
		decode_thumb_high(half, out);
	} else if ((half & 0xf800) == 0xa800) { /* add from sp */
		set(high_reg, ARM_SP, byte * 4, true, out);
	} else if ((half & 0xff00) == 0xb000) { /* add, sub on sp */
		set(ARM_SP, ARM_SP, bits_of(half, 0, 7) * 4, !bits_of(half, 7, 1), out);
	} else if ((half & 0xf600) == 0xb400) { /* push, pop */
		const bool pop = bits_of(half, 11, 1);
		const struct addressing how = {
			.base = ARM_SP, .load = pop, .indexed = !pop, .add = pop, .write_back = true
		};
		transfer_many(how, byte | bits_of(half, 8, 1) << (pop ? ARM_PC : ARM_LR), out);
	} else if ((half & 0xf500) == 0xb100) { /* cbz, cbnz */
		out->flow = FLOW_BRANCH;
		out->target = place + 4 + (bits_of(half, 9, 1) << 6 | bits_of(half, 3, 5) << 1);
	} else if ((half & 0xfe00) == 0xde00 || (half & 0xff00) == 0xbe00) { /* svc, udf, bkpt */
		out->flow = half >> 8 == 0xdf ? FLOW_SYSTEM_CALL : FLOW_UNKNOWN;
	} else if (half >> 12 >= 0xd) {
		const bool always = half >> 12 == ALWAYS;
		out->flow = always ? FLOW_JUMP : FLOW_BRANCH;
		out->target = place + 4 + signed_bits_of(half, 0, always ? 11 : 8) * 2;
	}
}

static void decode_thumb_branch(uint32_t word, uint64_t place, struct instruction *out)
{
	const uint32_t sign = bits_of(word, 26, 1), low = bits_of(word, 0, 11);
	const uint32_t j1 = bits_of(word, 13, 1), j2 = bits_of(word, 11, 1);
	if (bits_of(word, 14, 1)) {
		out->flow = FLOW_CALL;
	} else if (bits_of(word, 12, 1)) {
		const uint32_t halves = sign << 23 | (uint32_t)(j1 == sign) << 22 |
					(uint32_t)(j2 == sign) << 21 | bits_of(word, 16, 10) << 11 |
					low;
		out->flow = FLOW_JUMP;
		out->target = place + 4 + signed_bits_of(halves, 0, 24) * 2;
	} else if (bits_of(word, 22, 4) < ALWAYS) {
		const uint32_t halves =
			sign << 19 | j2 << 18 | j1 << 17 | bits_of(word, 16, 6) << 11 | low;
		out->flow = FLOW_BRANCH;
		out->target = place + 4 + signed_bits_of(halves, 0, 20) * 2;
	} else if (word == 0xf3af8000) {
		out->flow = FLOW_PADDING;
	}
}

static void decode_thumb_immediate(uint32_t word, struct instruction *out)
{
	const unsigned reg = bits_of(word, 8, 4), base = bits_of(word, 16, 4);
	const uint32_t field =
		bits_of(word, 26, 1) << 11 | bits_of(word, 12, 3) << 8 | bits_of(word, 0, 8);
	const bool add = !bits_of(word, 23, 1);
	const uint32_t form = word & 0xfbe00000;

	if (reg == ARM_PC) /* a comparison */
		return;
	const bool plain = form == 0xf2000000 || form == 0xf2a00000; /* addw, subw */
	const bool rotated = form == 0xf1000000 || form == 0xf1a00000; /* add.w, sub.w */
	if (plain || (rotated && field < 0x100))
		set(reg, base, field, add, out);
	else if (rotated && field >= 0x400) /* those between repeat a byte */
		set(reg, base, rotate_right(0x80 | (field & 0x7f), field >> 7), add, out);
	else
		clobber(reg, out);
}

static void decode_thumb_wide(uint32_t word, uint64_t place, struct instruction *out)
{
	struct addressing how = addressing_of(word);
	const unsigned reg = bits_of(word, 12, 4), other_reg = bits_of(word, 8, 4);
	if ((word & 0xf8008000) == 0xf0008000) {
		decode_thumb_branch(word, place, out);
	} else if ((word & 0xf8008000) == 0xf0000000) {
		decode_thumb_immediate(word, out);
	} else if ((word & 0xfe400000) == 0xe8000000) {
		transfer_many(how, bits_of(word, 0, 16), out);
	} else if ((word & 0xfff0ffe0) == 0xe8d0f000 || (word & 0xfff0ffc0) == 0xf850f000) {
		out->flow = FLOW_UNKNOWN; /* tbb, tbh or ldr: a jump through a table */
	} else if ((word & 0xfe400000) == 0xe8400000 && (how.indexed || how.write_back)) {
		transfer_at(how, bits_of(word, 0, 8) * 4, reg, (int)other_reg,
			    out); /* ldrd, strd */
	} else if ((word & 0xffe00000) == 0xf8c00000) { /* ldr, str with a long offset */
		transfer(how.load, reg, how.base, (int32_t)bits_of(word, 0, 12), out);
	} else if ((word & 0xffe00800) == 0xf8400800) { /* ldr, str with a short one */
		how.indexed = bits_of(word, 10, 1);
		how.add = bits_of(word, 9, 1);
		how.write_back = bits_of(word, 8, 1);
		transfer_at(how, bits_of(word, 0, 8), reg, -1, out);
	} else if ((word & 0xfe000000) == 0xea000000 && other_reg != ARM_PC) {
		clobber(other_reg, out); /* arithmetic on registers */
	} else if (word >> 28 == ALWAYS) {
		decode_vector_stack(word, out);
	}
}

void arm_decode(const struct code *code, uint64_t place, struct instruction *out)
{
	const bool thumb = place & 1;
	struct cursor in = code_at(code, place - thumb);
	uint32_t word = thumb ? cursor_u16(&in) : cursor_u32(&in);
	const bool narrow = thumb && word < 0xe800;
	if (thumb && !narrow)
		word = word << 16 | cursor_u16(&in);
	if (!word || in.overran || (!thumb && place % 4))
		return;

	out->size = narrow ? 2 : 4;
	out->flow = FLOW_NEXT;
	if (!thumb)
		decode_arm(word, place, out);
	else if (narrow)
		decode_thumb_narrow(word, place, out);
	else
		decode_thumb_wide(word, place, out);
}
