/* Puts into words what health.c has counted. Shares are worked out here, from the samples that
 * reached the report, so they stay right after any selection, merge or second try at unwinding. */
#ifndef PD_FINDINGS_H
#define PD_FINDINGS_H
#include "common/profile/health_counts.h"

struct weighed {
	const char *text;
	double percent;
	event_id event;
	double own_percent; /* of missing names: the part whose own address has none */
};

typedef VEC(struct weighed) weighed_list;

int weighed_heaviest_first(const void *left, const void *right, void *unused);
/* Empties the text. */
void findings_add(struct health *health, const char *kind, struct buffer *text);
double findings_percent(const struct health *health, event_id event, uint64_t period);
void findings_add_percent(struct buffer *text, double percent);
/* Appends "12.3% of the weight". */
void findings_add_share(const struct health *health, struct buffer *text, event_id event,
			double percent);

void find_stack_troubles(struct health *health);
void find_missing_names(struct health *health);

#endif
