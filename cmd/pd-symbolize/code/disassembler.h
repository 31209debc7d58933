/* Takes the bytes of a function apart, from its first to its last, for any machine that pd unwinds.
 */
#ifndef PD_DISASSEMBLER_H
#define PD_DISASSEMBLER_H
#include "cmd/pd-symbolize/code/set_marks.h"
#include "common/base/cursor.h"
#include "common/base/error.h"

struct function_code {
	struct cursor bytes; /* in the byte order of data */
	uint64_t address;
	uint16_t machine; /* EM_* */
	const set_marks *marks; /* or NULL */
};

struct disassembler;

struct disassembler *disassembler_new(void);
void disassembler_free(struct disassembler *disassembler);

/* Fails if there is no disassembler for the machine. */
bool disassembler_prepare(struct disassembler *disassembler, uint16_t machine, struct error *err);
/* Takes the next instruction off code that it is prepared for. False at the end. */
bool disassembler_next(struct disassembler *disassembler, struct function_code *code,
		       struct decoded_insn *out);

#endif
