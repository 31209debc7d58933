/* pd-aggregate's command line. */
#ifndef PD_AGGREGATE_OPTIONS_H
#define PD_AGGREGATE_OPTIONS_H
#include "cmd/pd-aggregate/plan.h"
#include "common/cli/cli.h"

/* Fills in the plan, and how to read its profile. Exits on misuse. */
struct cli *options_parse(struct plan *plan, struct profile_options *reading, int argc,
			  char **argv);

#endif
