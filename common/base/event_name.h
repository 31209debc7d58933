/* Event names as perf writes them: cycles:upp, cpu_core/cycles/u, cycles/period=9/,
 * sched:sched_switch; and with #2 after the second of one name. */
#ifndef PD_EVENT_NAME_H
#define PD_EVENT_NAME_H
#include <stdbool.h>
#include <stddef.h>

struct name_part {
	const char *text; /* points into the name, and is never NULL */
	size_t size;
};

struct event_name {
	struct name_part bare; /* all before the modifiers and their colon */
	/* What precedes the slashes, which is a PMU or an event, and what is between them. Without
	 * slashes, `head` is `bare`. */
	struct name_part head, terms;
	struct name_part modifiers;
	const char *repeat; /* "#2", or "" */
};

struct event_name event_name_parse(const char *name);

/* The length of the first name in a list. Commas separate them, but not inside an event such as
 * cpu/event=1,umask=2/. */
size_t event_name_size(const char *list);

/* Whether a user who says `wanted` means this event: "cycles" also stands for cycles:u,
 * cycles/period=1000/ and cpu_core/cycles/, but cycles#2 must be asked for as such. */
bool event_name_is(const char *name, const char *wanted);

/* Whether the event's periods are nanoseconds, to judge by its name. */
bool event_is_clock(const char *name);

#endif
