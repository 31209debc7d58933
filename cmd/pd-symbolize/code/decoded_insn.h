/* What the disassemblers of all machines take and give. */
#ifndef PD_DECODED_INSN_H
#define PD_DECODED_INSN_H
#include "common/sample/listing.h"

#define INSN_TEXT_SIZE 256

enum instruction_set {
	SET_X86_64,
	SET_I386,
	SET_AARCH64,
	SET_ARM,
	SET_THUMB,
	SET_DATA,
};

/* Bytes of one instruction set, and the address of the first. */
struct code_bytes {
	const uint8_t *bytes;
	size_t size;
	uint64_t address;
	enum instruction_set set;
};

struct decoded_insn {
	uint32_t size;
	enum insn_kind kind;
	bool is_conditional;
	uint64_t target; /* of a direct jump or call, with which the text ends; or NO_ADDRESS */
	uint64_t operand_address; /* that the text gives as a distance; or NO_ADDRESS */
	char text[INSN_TEXT_SIZE];
};

#endif
