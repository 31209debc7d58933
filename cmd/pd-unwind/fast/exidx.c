#include "cmd/pd-unwind/fast/exidx.h"

#include "cmd/pd-unwind/machines/arm_code.h"

#define ENTRY_SIZE 8
#define CANNOT_UNWIND 1
#define COMPACT 0x80000000U
#define FINISH 0xb0
#define LARGEST_FRAME ((int64_t)1 << 28)

/* Unwind instructions are bytes, packed into words from the top down. */
struct program {
	uint32_t word;
	unsigned bytes_left;
	struct cursor more_words;
	bool overran;
};

/* What the instructions have done so far. Offsets are from the register `base`. */
struct effects {
	unsigned base;
	int64_t top; /* the virtual stack pointer */
	uint32_t popped;
	int64_t slots[ARM_PC + 1];
};

static bool program_ended(const struct program *program)
{
	return !program->bytes_left && !program->more_words.left;
}

static uint8_t next_byte(struct program *program)
{
	if (!program->bytes_left) {
		program->word = cursor_u32(&program->more_words);
		program->overran |= program->more_words.overran;
		program->bytes_left = 4;
	}
	return program->word >> (8 * --program->bytes_left);
}

static enum row pop(struct effects *effects, uint32_t list)
{
	for (unsigned reg = 0; reg <= ARM_PC; reg++) {
		if (bits_of(list, reg, 1)) {
			effects->slots[reg] = effects->top;
			effects->top += 4;
		}
	}
	effects->popped |= list;
	return ROW_FOUND;
}

static enum row skip(struct effects *effects, int64_t size)
{
	effects->top += size;
	return llabs(effects->top) < LARGEST_FRAME ? ROW_FOUND : ROW_CORRUPT;
}

static enum row skip_long(struct effects *effects, struct program *program)
{
	int64_t words = 0;
	for (unsigned shift = 0; shift < 32; shift += 7) {
		const uint8_t byte = next_byte(program);
		words |= (int64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return skip(effects, 0x204 + 4 * words);
	}
	return ROW_CORRUPT;
}

static enum row rebase(struct effects *effects, unsigned reg)
{
	if (reg == ARM_SP || reg == ARM_PC)
		return ROW_CORRUPT;
	/* A rule has one base, so it cannot express what was popped from another. */
	if (effects->popped)
		return ROW_NONE;
	effects->base = reg;
	effects->top = 0;
	return ROW_FOUND;
}

/* Floating-point and coprocessor registers are only skipped. */
static enum row run_instruction(struct effects *effects, uint8_t op, struct program *program)
{
	const int count = (op & 7) + 1;
	uint32_t list;
	switch (op) {
	case 0x00 ... 0x3f:
		return skip(effects, 4 * (op + 1));
	case 0x40 ... 0x7f:
		return skip(effects, -4 * ((op & 0x3f) + 1));
	case 0x80 ... 0x8f:
		list = (op & 0xfU) << 8 | next_byte(program);
		return list ? pop(effects, list << ARM_R4) : ROW_NONE;
	case 0x90 ... 0x9f:
		return rebase(effects, op & 0xf);
	case 0xa0 ... 0xaf:
		return pop(effects, ((1U << count) - 1) << ARM_R4 | bits_of(op, 3, 1) << ARM_LR);
	case 0xb1:
	case 0xc7:
		list = next_byte(program);
		if (!list || list > 0xf)
			return ROW_CORRUPT;
		return op == 0xb1 ? pop(effects, list)
				  : skip(effects, 4 * __builtin_popcount(list));
	case 0xb2:
		return skip_long(effects, program);
	case 0xb3:
		return skip(effects, 8 * ((next_byte(program) & 0xf) + 1) + 4);
	case 0xb8 ... 0xbf:
		return skip(effects, 8 * count + 4);
	case 0xc0 ... 0xc5:
	case 0xd0 ... 0xd7:
		return skip(effects, 8 * count);
	case 0xc6:
	case 0xc8:
	case 0xc9:
		return skip(effects, 8 * ((next_byte(program) & 0xf) + 1));
	default:
		return ROW_CORRUPT;
	}
}

static enum row run(struct program *program, struct rule *rule)
{
	struct effects effects = { .base = ARM_SP };
	while (!program_ended(program)) {
		const uint8_t op = next_byte(program);
		if (op == FINISH)
			break;
		const enum row outcome = run_instruction(&effects, op, program);
		if (program->overran)
			return ROW_CORRUPT;
		if (outcome != ROW_FOUND)
			return outcome;
	}

	const bool pops_pc = bits_of(effects.popped, ARM_PC, 1);
	rule_start(rule, effects.base, (int32_t)effects.top, pops_pc ? ARM_PC : ARM_LR);
	/* Only the code that a signal handler returns to restores both. */
	rule->signal = pops_pc && bits_of(effects.popped, ARM_LR, 1);
	for (unsigned reg = 0; reg <= ARM_PC; reg++)
		if (bits_of(effects.popped, reg, 1))
			rule_add(rule, reg, RECIPE_SAVED,
				 (int32_t)(effects.slots[reg] - effects.top));
	return ROW_FOUND;
}

static uint32_t relative_address(uint32_t word, uint32_t place)
{
	return place + (uint32_t)signed_bits_of(word, 0, 31);
}

/* `rest` is what follows the first word. */
static bool open_program(uint32_t first, struct cursor rest, struct program *program)
{
	unsigned more_words = 0;
	*program = (struct program){ .word = first, .bytes_left = 3 };
	if (!(first & COMPACT)) {
		/* A personality routine's address. Those of gcc and clang keep the same
		 * instructions after it, behind a count of words. */
		program->word = cursor_u32(&rest);
		more_words = program->word >> 24;
	} else if (first >> 24 == 0x81 || first >> 24 == 0x82) {
		program->bytes_left = 2;
		more_words = bits_of(first, 16, 8);
	} else if (first >> 24 != 0x80) {
		return false;
	}
	program->more_words = cursor_over(cursor_take(&rest, 4 * more_words), 4 * more_words);
	return !rest.overran;
}

static uint32_t word_at(const uint8_t *table, size_t offset)
{
	struct cursor in = cursor_over(table + offset, 4);
	return cursor_u32(&in);
}

enum row exidx_rule(const struct exidx *index, uint32_t address, struct rule *rule)
{
	struct cursor in = index->bytes_at(index->file, index->address);
	const uint8_t *table = cursor_take(&in, index->size);
	if (!table)
		return index->size ? ROW_CORRUPT : ROW_NONE;

	uint32_t low = 0, high = index->size / ENTRY_SIZE;
	while (low < high) {
		const uint32_t middle = low + (high - low) / 2, offset = middle * ENTRY_SIZE;
		const uint32_t start =
			relative_address(word_at(table, offset), index->address + offset);
		if ((start & ~1U) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return ROW_NONE;

	const uint32_t offset = low * ENTRY_SIZE - 4;
	uint32_t first = word_at(table, offset);
	if (first == CANNOT_UNWIND)
		return ROW_NONE;
	struct cursor rest = cursor_over(NULL, 0);
	if (!(first & COMPACT)) {
		rest = index->bytes_at(index->file,
				       relative_address(first, index->address + offset));
		first = cursor_u32(&rest);
	}
	struct program program;
	return open_program(first, rest, &program) ? run(&program, rule) : ROW_CORRUPT;
}
