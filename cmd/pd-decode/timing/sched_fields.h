/* Reads the scheduler's tracepoints. Their fields called pid hold thread ids, and those are the
 * kernel's own, which differ from a sample's when perf ran in a container. */
#ifndef PD_DECODE_SCHED_FIELDS_H
#define PD_DECODE_SCHED_FIELDS_H
#include "cmd/pd-decode/timing/made_samples.h"

#define STATE_BITS 16

/* Where the fields are in one event's samples. Those that it lacks are NULL. */
struct sched_layout {
	const struct trace_format *format;
	const struct trace_field *own_tid, *other_tid, *state, *flags;
	char letters[STATE_BITS]; /* what each bit of the state means; it depends on the kernel */
};

struct sched_fields {
	uint32_t own_tid; /* 0 if not known */
	uint32_t other_tid; /* of the thread that runs next, or that is woken */
	enum thread_state state; /* in which a thread leaves */
	bool in_interrupt;
};

/* Of sched_switch, or else of sched_waking or sched_wakeup. Borrows the format, which may be NULL.
 * False if that lacks a field. */
bool sched_layout_find(struct sched_layout *layout, const struct trace_format *format,
		       bool is_switch);
/* False if the sample is too short. */
bool sched_fields_read(const struct sched_layout *layout, const struct sample_fields *fields,
		       struct sched_fields *out);

#endif
