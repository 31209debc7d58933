/* How often instructions ran, as far as samples without branches can tell. */
#ifndef PD_FORMAT_ESTIMATE_H
#define PD_FORMAT_ESTIMATE_H
#include "common/profile/code_profile.h"

/* A count for each instruction, for the caller to free. Those of a basic block all ran equally
 * often, wherever its samples fell, so each gets the block's samples for every 100 instructions,
 * rounded up. */
uint64_t *estimate_executions(const struct counted_listing *counted);

#endif
