/* pd-aggregate's own command line. */
#ifndef PD_AGGREGATE_OPTIONS_H
#define PD_AGGREGATE_OPTIONS_H
#include "cmd/pd-aggregate/graph_spec.h"
#include "common/cli/cli.h"
#include "common/sample/keys.h"

struct options {
	struct key_list keys;
	struct graph_spec graph;
	bool children;
	bool branches; /* -b */
	bool history;
	bool samples;
	bool merge_events;
	uint64_t top; /* 0: all rows */
	double percent_limit;
};

/* Fills in the defaults that depend on other options. Exits on misuse. */
struct cli *options_parse(struct options *options, int argc, char **argv);

#endif
