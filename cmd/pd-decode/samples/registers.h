/* A sample's user registers, and the architecture that they belong to. */
#ifndef PD_DECODE_REGISTERS_H
#define PD_DECODE_REGISTERS_H
#include "cmd/pd-decode/file/sample_fields.h"
#include "common/sample/sample.h"

#define REGISTERS_MOST 64

/* From the name that uname gives it. */
enum arch arch_from_name(const char *machine);
/* For a recording that does not say, as a killed one does not. perf asks for the same registers on
 * i386 and ARM, so `arm_maps` says whether a map has shown it to be the latter. */
enum arch arch_from_mask(uint64_t mask, enum regs_abi abi, bool arm_maps);

/* Sets the architecture and the registers of `user`, which then points to `storage`. */
void registers_load(struct user_state *user, uint64_t storage[static REGISTERS_MOST],
		    enum arch machine, uint64_t mask, const struct sample_fields *fields);

#endif
