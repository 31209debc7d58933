/* What pd-aggregate is to do, with every default filled in. */
#ifndef PD_AGGREGATE_PLAN_H
#define PD_AGGREGATE_PLAN_H
#include "cmd/pd-aggregate/graph_spec.h"
#include "common/sample/keys.h"

struct plan {
	struct key_list keys;
	struct graph_spec graph;
	bool children;
	bool branches; /* -b */
	bool history;
	bool samples;
	const char *peek; /* a regular expression, or NULL */
	bool annotate;
	bool unfold; /* the annotation is to be drawn whole */
	bool merge_events;
	bool in_key_order; /* and not heaviest first */
	bool hierarchy;
	bool group;
	const char *lead; /* the event that a group goes by, or NULL */
	struct buffer fields; /* the columns to show, each followed by a comma; empty for all */
	uint64_t top; /* 0: all rows */
	double percent_limit;
};

static inline void plan_release(struct plan *plan)
{
	buffer_release(&plan->fields);
}

#define AUTO_PLAN __attribute__((cleanup(plan_release))) struct plan

static inline bool plan_shows_callers(const struct plan *plan)
{
	return plan->children || plan->peek || plan->graph.style != GRAPH_NONE;
}

#endif
