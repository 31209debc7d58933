/* What the .eh_frame of one binary says about its functions as wholes. */
#ifndef PD_UNWIND_FUNCTIONS_H
#define PD_UNWIND_FUNCTIONS_H
#include "cmd/pd-unwind/engine/images.h"
#include "common/base/ranges.h"

enum function_traits {
	FUNCTION_SETS_FRAME_POINTER = 1 << 0, /* on some path */
	FUNCTION_USES_STACK = 1 << 1,
	FUNCTION_RETURNS = 1 << 2, /* or may */
	FUNCTION_UNUSUAL = 1 << 3, /* the others cannot be told */
};

struct functions;

/* Borrows both. The image must have its file. */
struct functions *functions_new(struct image *image, const struct machine *machine);
void functions_free(struct functions *functions);

/* Of the function that holds an ELF address; FUNCTION_UNUSUAL if there is none. */
unsigned functions_traits(struct functions *functions, uint64_t address);
/* Where that function lies; NULL if there is none. */
const struct range *functions_bounds(struct functions *functions, uint64_t address);
/* Whether most of those that use the stack do so without a frame pointer. */
bool functions_mostly_omit_frame_pointers(struct functions *functions);
/* Whether the address is in a runtime's function that starts programs or threads, by its name. */
bool functions_is_starter(struct functions *functions, uint64_t address);

/* Whether the frame pointer points at the function's own frame record under this rule, as far as a
 * table can show that. */
bool rule_has_frame_record(const struct machine *machine, const struct rule *rule);

#endif
