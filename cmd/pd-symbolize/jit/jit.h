/* Names the JIT code of one process, from its jitdump file and then its perf map. */
#ifndef PD_JIT_H
#define PD_JIT_H
#include "cmd/pd-symbolize/code/lister.h"
#include "cmd/pd-symbolize/symbols/naming.h"
#include "common/binaries/finder.h"

struct jit;

/* Borrows the finder and `naming`. */
struct jit *jit_open(struct finder *finder, const struct naming *naming, module_id module,
		     bool want_lines, bool want_code);
void jit_free(struct jit *jit);

/* Whether the name of an address depends on the time of the sample. */
bool jit_needs_time(struct jit *jit, uint64_t address);
/* False if the address has no name. `time` may be NO_TIME. */
bool jit_resolve(struct jit *jit, uint64_t address, uint64_t time, struct lookup_result *out);
/* The code that was given this start and name, until the next call. The error is why it cannot be
 * listed. */
bool jit_function(struct jit *jit, uint64_t start, const char *name, struct function_source *out,
		  struct error *err);

/* Each gives the text of a note, which the caller frees, or NULL if there is nothing to say. */
char *jit_why_not(const struct jit *jit); /* no file was found, or one is damaged */
char *jit_ambiguity(const struct jit *jit); /* a name that was given may be wrong */

#endif
