/* The waits that `perf record --off-cpu` collects with BPF. Most are sums for a thread and a stack,
 * which perf appends when it ends, with made-up times. Before perf 6.16 they are ordinary samples;
 * since, all that matters is in their raw bytes, and a long wait is written when it ends. */
#ifndef PD_DECODE_BPF_WAITS_H
#define PD_DECODE_BPF_WAITS_H
#include "cmd/pd-decode/file/sample_fields.h"
#include "cmd/pd-decode/state/tasks.h"

#define OFF_CPU_EVENT "offcpu-time"
#define BPF_WAIT_FRAMES_MOST 32

static inline bool event_is_bpf_wait(const struct recorded_event *event)
{
	return event->attr.type == EVENT_SOFTWARE && event->attr.config == SOFTWARE_BPF_OUTPUT &&
	       event->name && !strncmp(event->name, OFF_CPU_EVENT, strlen(OFF_CPU_EVENT));
}

bool events_have_bpf_waits(const struct events *events);
/* Makes the fields those of the thread that waited, with the nanoseconds as their period, and no
 * time if it was made up. False if they are malformed. */
bool bpf_wait_unpack(const struct tasks *tasks, const struct attr *attr,
		     struct sample_fields *fields);

#endif
