/* How far a report can be trusted. Every sample that a report reads is shown to this, which weighs
 * the stream's notes and broken stacks against the whole and words what a person should know. */
#ifndef PD_HEALTH_H
#define PD_HEALTH_H
#include "common/sample/sample.h"

struct health;

struct finding {
	const char *kind;
	const char *text; /* with its share of the weight and its cure; may hold any byte */
};

/* The others are usual, and are only kept in the report. */
static inline bool finding_is_urgent(const struct finding *finding)
{
	return strcmp(finding->kind, NOTE_STRIPPED) != 0 && strcmp(finding->kind, NOTE_HINT) != 0;
}

typedef VEC(struct finding) finding_list;

struct health *health_new(struct dictionary *dict);
void health_free(struct health *health);
DEFINE_AUTO(health)

void health_add(struct health *health, const struct sample *sample);
/* The sum of what has been added; zeros for an event without samples. */
struct total health_total(const struct health *health, event_id event);

/* After the input has ended: lists what a person should know. The dictionary owns the texts. */
void health_find(struct health *health, const struct remarks *remarks, bool shows_callers,
		 finding_list *findings);

#endif
