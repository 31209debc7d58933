/* Disassembles ARM, Thumb and AArch64 code with Capstone. The library is loaded only when there is
 * such code, since relocating its tables would triple the time that every run takes to start. */
#ifndef PD_ARM_INSNS_H
#define PD_ARM_INSNS_H
#include "cmd/pd-symbolize/code/decoded_insn.h"
#include "common/base/error.h"

struct arm_decoder;

struct arm_decoder *arm_decoder_new(struct error *err);
void arm_decoder_free(struct arm_decoder *decoder);

/* As x86_decode_insn(). One that is newer than Capstone is given as a number, since its size is
 * still known. Thumb's conditions carry over from one call to the next, if the bytes follow on. */
bool arm_decode_insn(struct arm_decoder *decoder, struct code_bytes code, struct decoded_insn *out);

#endif
