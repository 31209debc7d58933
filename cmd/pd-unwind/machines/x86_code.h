/* The instruction decoder that x86-64 and i386 share. */
#ifndef PD_UNWIND_X86_CODE_H
#define PD_UNWIND_X86_CODE_H
#include "cmd/pd-unwind/machines/machine.h"

/* `by_encoding` gives the DWARF number for each register number that an instruction can hold. */
void x86_decode(const struct machine *machine, const uint8_t *by_encoding, const struct code *code,
		uint64_t place, struct instruction *out);

#endif
