/* The samples that pd-aggregate works on: read, given their merged event, counted in the totals,
 * and then put to the query's --focus, --ignore and --hide. */
#ifndef PD_AGGREGATE_SOURCE_H
#define PD_AGGREGATE_SOURCE_H
#include "cmd/pd-aggregate/options.h"
#include "common/profile/health.h"
#include "common/table/table.h"

struct source {
	struct dictionary *dict;
	struct health *health;
	struct query *query;
	VEC(uint64_t) branches_of_event; /* before the query */
	bool notes_are_drawn; /* so telling them too would show them twice */
	/* Private. */
	struct reader *reader;
	bool quiet;
	const struct options *options;
	bool any_samples;
	VEC(event_id) merged_event;
};

struct source *source_new(const struct cli *cli, const struct options *options);
void source_free(struct source *source);
DEFINE_AUTO(source)

/* False at the end, and on an error. */
bool source_next(struct source *source, struct sample *sample, struct error *err);
/* After the last sample: gives the table, if there is one, its notes, and tells what must be told.
 * `any_left` is false if the question left nothing. */
void source_finish(struct source *source, struct table *table, bool any_left);

#endif
