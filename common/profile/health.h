/* How far a report can be trusted. Every sample that a report reads is shown to this, which weighs
 * the stream's notes and broken stacks against the whole and words what a person should know. */
#ifndef PD_HEALTH_H
#define PD_HEALTH_H
#include "common/sample/sample.h"

struct health;

struct event_total {
	uint64_t samples, period;
};

struct finding {
	const char *kind;
	const char *text; /* with its share of the weight and its cure; may hold any byte */
};

/* The others are usual, and are only kept in the report. */
static inline bool finding_is_urgent(const struct finding *finding)
{
	return strcmp(finding->kind, NOTE_STRIPPED) != 0;
}

struct findings {
	const struct finding *items;
	size_t count;
};

struct health *health_new(struct dictionary *dict);
void health_free(struct health *health);
DEFINE_AUTO(health)

/* Says that the report shows callers, so it matters if pd-unwind was left out. */
void health_expect_stacks(struct health *health);

void health_add(struct health *health, const struct sample *sample);
/* The sum of what has been added; zeros for an event without samples. */
struct event_total health_total(const struct health *health, event_id event);

/* Call once, after the input has ended. Tells the findings on standard error unless `quiet`, and
 * returns them, owned by `health`, for the report to keep. */
struct findings health_finish(struct health *health, bool quiet);

#endif
