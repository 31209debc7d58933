/* The names of events, spelled as perf spells them. */
#ifndef PD_DECODE_NAMES_H
#define PD_DECODE_NAMES_H
#include "cmd/pd-decode/file/recording.h"

/* Gives events names that differ. A zeroed one has given none. */
struct event_names {
	VEC(char *) given; /* by event */
	/* Private. */
	struct interner taken;
	VEC(uint32_t) uses;
};

/* Names this event and those before it, from what the recording has said so far. A name, once
 * given, stays. Borrowed from `names`. */
const char *event_names_get(struct event_names *names, const struct recording *recording,
			    uint32_t event);
void event_names_release(struct event_names *names);

#endif
