/* ARM's exception index (.ARM.exidx and .ARM.extab), which libdw does not read.
 * An entry describes the body of a function: it is wrong in a prologue or an epilogue. */
#ifndef PD_UNWIND_EXIDX_H
#define PD_UNWIND_EXIDX_H
#include "cmd/pd-unwind/machines/rule.h"
#include "common/base/cursor.h"

struct exidx {
	uint32_t address, size; /* of the index */
	/* The bytes from an ELF address on; none if nothing is there. */
	struct cursor (*bytes_at)(const void *file, uint64_t address);
	const void *file;
};

enum row exidx_rule(const struct exidx *index, uint32_t address, struct rule *rule);

#endif
