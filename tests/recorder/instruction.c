#include "tests/recorder/instruction.h"

#include <string.h>

#include "common/base/alloc.h"

#define LONGEST_OPCODE 4 /* a three-byte VEX prefix and its opcode */
#define FLOAT_DIVIDE 0x5e

static bool is_prefix(uint8_t byte)
{
	static const uint8_t legacy[] = { 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65,
					  0x66, 0x67, 0xf0, 0xf2, 0xf3 };
	return (byte & 0xf0) == 0x40 || memchr(legacy, byte, sizeof(legacy));
}

static enum operation two_byte_operation(uint8_t opcode)
{
	if (opcode == 0x05)
		return OP_SYSCALL;
	if (opcode == FLOAT_DIVIDE)
		return OP_DIVIDE;
	return (opcode & 0xf0) == 0x80 ? OP_CONDITIONAL : OP_OTHER;
}

static enum operation operation_of(const uint8_t *code)
{
	const unsigned extension = (code[1] >> 3) & 7; /* of a ModRM byte */
	switch (code[0]) {
	case 0x0f:
		return two_byte_operation(code[1]);
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
		return OP_CONDITIONAL;
	case 0xc2:
	case 0xc3:
		return OP_RETURN;
	case 0xc4:
		return (code[1] & 0x1f) == 1 && code[3] == FLOAT_DIVIDE ? OP_DIVIDE : OP_OTHER;
	case 0xc5:
		return code[2] == FLOAT_DIVIDE ? OP_DIVIDE : OP_OTHER;
	case 0xe8:
		return OP_CALL;
	case 0xe9:
	case 0xeb:
		return OP_JUMP;
	case 0xf6:
	case 0xf7:
		return extension >= 6 ? OP_DIVIDE : OP_OTHER;
	case 0xff:
		return extension == 2	? OP_INDIRECT_CALL
		       : extension == 4 ? OP_INDIRECT_JUMP
					: OP_OTHER;
	default:
		return OP_OTHER;
	}
}

struct instruction instruction_decode(const uint8_t bytes[INSTRUCTION_MAX_SIZE])
{
	unsigned prefixes = 0;
	while (prefixes < INSTRUCTION_MAX_SIZE - LONGEST_OPCODE && is_prefix(bytes[prefixes]))
		prefixes++;
	return (struct instruction){
		.operation = operation_of(bytes + prefixes),
		.size = prefixes + (bytes[prefixes] == 0x0f ? 6 : 2),
	};
}
