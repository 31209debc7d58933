/* The flags that choose samples in every stage: --event, --comms, --pid, --tid, --cpu, --time. */
#ifndef PD_SELECTION_H
#define PD_SELECTION_H
#include "common/base/error.h"
#include "common/sample/sample.h"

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
bool selection_matches(struct selection *selection, const struct dictionary *dict,
		       const struct sample *sample);
/* After the last sample: fails, listing the events that there were, if --event named none. If other
 * flags let no sample through, tells that, with the nearest values, unless `quiet`. */
bool selection_finish(struct selection *selection, bool quiet, struct error *err);

#endif
