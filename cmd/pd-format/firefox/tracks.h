/* A thread's track in the Firefox Profiler's timeline. One event gives its samples, which make the
 * activity graph and the call tree. Tracepoints, waits and spans are markers beside them. */
#ifndef PD_FORMAT_TRACKS_H
#define PD_FORMAT_TRACKS_H
#include "cmd/pd-format/firefox/shared_tables.h"

struct track_sample {
	uint64_t time, weight;
	event_id event;
	uint32_t stack;
	bool is_stretch; /* a wait, whose weight is the time up to `time` */
};

struct marker {
	uint64_t end, duration; /* an instant has no duration */
	uint32_t name; /* a shared string */
	enum category category;
	size_t data, data_size; /* in the track's `marker_data`: JSON */
};

struct track {
	uint32_t pid, tid; /* or NO_ID */
	const char *name; /* its last */
	const char *process_name;
	uint64_t named_at;
	VEC(struct track_sample) samples; /* of every event */
	VEC(struct marker) markers;
	struct buffer marker_data;
};

/* What the tracks of a profile have in common. */
struct track_style {
	event_id event;
	bool is_timed; /* weights are nanoseconds */
	/* If weights measure the use of a processor, their unit. The activity graph then drops
	 * where samples are sparse. */
	const char *cpu_unit;
	uint64_t interval; /* between samples */
	uint64_t start; /* times count from here, and samples without one lie here */
};

void track_release(struct track *track);
/* Writes a member of "threads". A track without ids gets `number` for them, below zero. */
bool track_write(struct track *track, size_t number, const struct track_style *style,
		 struct output *out, struct error *err);

/* As the format has all times. */
void add_milliseconds(struct buffer *out, uint64_t nanoseconds);

#endif
