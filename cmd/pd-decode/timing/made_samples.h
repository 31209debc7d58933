/* Samples that stand for a length of time, and that no one record holds. One record may complete
 * several, so they wait here, as plans, until the decoder gives them.
 * Set `builder`, `events` and `deferred`, and zero the rest. */
#ifndef PD_DECODE_MADE_SAMPLES_H
#define PD_DECODE_MADE_SAMPLES_H
#include "cmd/pd-decode/samples/deferred.h"
#include "cmd/pd-decode/samples/sample_builder.h"
#include "cmd/pd-decode/timing/kept_sample.h"

enum made_event {
	MADE_OFF_CPU,
	MADE_WALL,
	MADE_LATENCY,
	MADE_SPAN,
	MADE_EVENT_COUNT,
};

/* What a thread is doing, as @state tells it. */
enum thread_state {
	STATE_NONE,
	STATE_RUNNING,
	STATE_PREEMPTED,
	STATE_SLEEPING,
	STATE_DISK,
	STATE_STOPPED,
	STATE_TRACED,
	STATE_PARKED,
	STATE_IDLE,
	STATE_STARTING,
	STATE_UNKNOWN,
	STATE_DEAD,
	STATE_COUNT,
};

/* Who ended a wait. Zeros where that is not known. */
struct waker {
	string_id name;
	uint32_t tid;
};

struct made_sample {
	enum made_event event;
	uint64_t time, period;
	uint32_t pid, tid, cpu;
	/* Whose stack it has; NULL for none. With `is_whole`, it has all else of that sample too.
	 */
	struct kept_sample *source;
	bool is_whole;
	bool stands_in; /* the source is not where the thread waited, only where it was last seen */
	enum thread_state state;
	struct waker waker;
	bool has_runqueue;
	uint64_t runqueue;
	struct kept_sample *exit; /* of a span */
};

struct made_samples {
	struct sample_builder *builder;
	const struct events *events;
	const struct deferred *deferred;
	/* Private. */
	VEC(struct made_sample) queue;
	size_t given;
	event_id event_ids[MADE_EVENT_COUNT];
	struct buffer labels, exit_labels, name;
	frame_id no_stack;
};

/* Takes over the kept samples. */
void made_samples_add(struct made_samples *made, const struct made_sample *plan);

static inline bool made_samples_are_due(const struct made_samples *made)
{
	return made->given < made->queue.count;
}

/* Fills in the next that is due, as sample_builder_fill() would. True if it is a wait. */
bool made_samples_take(struct made_samples *made, struct sample *sample);
/* The dictionary's number for the event. */
event_id made_samples_event(struct made_samples *made, enum made_event event);
void made_samples_release(struct made_samples *made);

#endif
