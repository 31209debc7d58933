/* Tells how far the waits of a recording can be trusted, and how to record better ones. */
#ifndef PD_DECODE_WAIT_NOTES_H
#define PD_DECODE_WAIT_NOTES_H
#include "cmd/pd-decode/timing/event_roles.h"
#include "cmd/pd-decode/timing/schedule.h"

/* Fails if the recording lacks what the options need. */
bool wait_notes_write(const struct schedule_options *options,
		      const struct schedule_tallies *tallies, const struct event_roles *roles,
		      const struct recording *recording, struct dictionary *dict,
		      struct error *err);
/* For a recording of switches that was decoded without regard to them. */
void wait_notes_hint(struct dictionary *dict);

#endif
