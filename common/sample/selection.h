/* The flags that choose samples in every stage: --event, --comms, --pid, --tid, --cpu, --time. */
#ifndef PD_SELECTION_H
#define PD_SELECTION_H
#include "common/sample/time_spans.h"

enum selection_field {
	SELECT_EVENT,
	SELECT_COMM,
	SELECT_PID,
	SELECT_TID,
	SELECT_CPU,
	SELECT_TIME,
	SELECT_FIELD_COUNT,
};

/* NULL selects every sample. */
struct selection;

/* Adds one flag's argument, creating *selection if need be. */
bool selection_add(struct selection **selection, enum selection_field field, const char *argument,
		   struct error *err);
void selection_free(struct selection *selection);

/* Without its dashes. */
const char *selection_flag(enum selection_field field);
bool selection_uses(const struct selection *selection, enum selection_field field);
/* Not for NULL. If it is false, selection_matches() looks at nothing else of a sample. */
bool selection_has_event(struct selection *selection, const struct dictionary *dict,
			 event_id event);
bool selection_matches(struct selection *selection, const struct dictionary *dict,
		       const struct sample *sample);

/* Unless this is TIME_NEEDS_NOTHING, --time counts from the first and last sample time of each
 * input, taken before any selection. Call one of the next two before matching its samples. */
enum time_needs selection_time_needs(const struct selection *selection);
void selection_set_bounds(struct selection *selection, struct time_range bounds);
/* For TIME_NEEDS_START and an input that cannot be read ahead: call with the time of every sample.
 * `seen` starts as NO_TIMES, for each input. Fails if the time comes so far out of order that
 * earlier samples may have been judged wrongly. */
bool selection_follow_time(struct selection *selection, struct time_range *seen, uint64_t time,
			   const char *input_name, struct error *err);
/* The part of [start, end) that --time selects, which without the flag is all of it. */
struct time_overlap selection_overlap(const struct selection *selection, uint64_t start,
				      uint64_t end);

/* After the last sample: fails, listing the events that there were, if --event named none. If other
 * flags let no sample through, tells that, with the nearest values, unless `quiet`. */
bool selection_finish(struct selection *selection, bool quiet, struct error *err);

#endif
