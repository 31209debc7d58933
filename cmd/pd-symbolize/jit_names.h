/* Names the JIT code of one module, and remembers what was in doubt. */
#ifndef PD_JIT_NAMES_H
#define PD_JIT_NAMES_H
#include "cmd/pd-symbolize/code/lister.h"
#include "cmd/pd-symbolize/symbols/naming.h"
#include "common/jit/jit_files.h"

struct jit;

/* Borrows `files` and `naming`. */
struct jit *jit_open(struct jit_files *files, const struct naming *naming, module_id module,
		     bool want_lines);
void jit_free(struct jit *jit);

/* Whether the name of an address depends on the time of the sample. */
bool jit_needs_time(struct jit *jit, uint64_t address);
/* False if the address has no name. `time` may be NO_TIME. */
bool jit_resolve(struct jit *jit, uint64_t address, uint64_t time, struct lookup_result *out);
/* The code that was given this start and name, until the next call. The error is why it cannot be
 * listed. */
bool jit_function(struct jit *jit, uint64_t start, const char *name, struct function_source *out,
		  struct error *err);

/* Whether any file describes the process's code, or its runtime is known. */
bool jit_is_expected(const struct jit *jit);
/* Adds a note on why some of the module's frames have no name. */
void jit_explain_unnamed(const struct jit *jit, module_id module);
/* Adds one for each cause that a name which was given may be wrong. */
void jit_tell_doubts(const struct jit *jit, module_id module);

#endif
