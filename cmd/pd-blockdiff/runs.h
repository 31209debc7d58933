/* Reads the runs of both sides. A run is one input file. */
#ifndef PD_BLOCKDIFF_RUNS_H
#define PD_BLOCKDIFF_RUNS_H
#include "cmd/pd-blockdiff/comparison.h"

/* The two sides' samples come mixed, but each side's runs come whole and in order. */
struct run_consumer {
	void *context;
	/* A sample that is not `wanted` by --focus or --ignore still counts in totals. */
	void (*add)(void *context, enum side side, const struct sample *sample, bool wanted);
	/* `name` is for messages. */
	bool (*end_run)(void *context, enum side side, const char *name, struct error *err);
};

/* Also gives the table each side's origin and notes. */
bool runs_read(struct comparison *comparison, const struct run_consumer *consumer,
	       struct error *err);

#endif
