/* What each of a recording's events tells about time. Zeroed, no event has been looked at. */
#ifndef PD_DECODE_EVENT_ROLES_H
#define PD_DECODE_EVENT_ROLES_H
#include "cmd/pd-decode/timing/sched_fields.h"

enum role {
	ROLE_NONE,
	ROLE_CLOCK, /* its samples say where threads run, and their periods are nanoseconds */
	ROLE_CYCLES, /* the same in other units, if there is no clock */
	ROLE_SCHED_SWITCH,
	ROLE_CONTEXT_SWITCH,
	ROLE_WAKING,
	ROLE_WAKEUP, /* it may come from the woken thread's processor, so it names no waker */
	ROLE_BPF_WAIT,
	ROLE_COUNT,
};

struct event_role {
	enum role role;
	const char *name;
	struct sched_layout layout;
};

struct event_roles {
	VEC(struct event_role) of_event;
	bool has[ROLE_COUNT];
	bool has_switch_records; /* some event asked for them */
	bool has_switch_stacks; /* some event samples every switch, with its callers */
};

/* Looks at the events that are new since the last call. */
void event_roles_update(struct event_roles *roles, struct sample_builder *builder,
			const struct events *events);

#endif
