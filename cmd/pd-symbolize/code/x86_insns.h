/* Disassembles x86 code with Zydis, into the AT&T syntax that perf and objdump show. */
#ifndef PD_X86_INSNS_H
#define PD_X86_INSNS_H
#include "cmd/pd-symbolize/code/decoded_insn.h"

struct x86_decoder;

struct x86_decoder *x86_decoder_new(void);
void x86_decoder_free(struct x86_decoder *decoder);

/* Decodes the first instruction into `out`, which comes filled in as for a plain one. False if the
 * bytes are none. */
bool x86_decode_insn(const struct x86_decoder *decoder, struct code_bytes code,
		     struct decoded_insn *out);

#endif
