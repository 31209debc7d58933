/* Follows a tracee's address space through /proc. */
#ifndef PD_RECORDER_MAPPINGS_H
#define PD_RECORDER_MAPPINGS_H
#include "tests/recorder/trace.h"
#include "tests/recorder/tracee.h"

/* Adds to trace->mappings what has appeared or changed since the last call. */
void mappings_update(struct trace *trace, const struct tracee *tracee);

/* The executable mapping that held `address` at `step`, or NULL. */
const struct mapping_event *mappings_find(const struct trace *trace, size_t step, uint64_t address);

#endif
