/* Follows each thread on and off the processors, and makes the samples of offcpu-time, wall-time
 * and latency-time.
 *
 * Up to three records tell of a thread's leaving, in this order: a sample of sched_switch, one of
 * context-switches, and a switch record. The first has the state, the first two may have the stack,
 * and only the last has a counterpart for every return. Without it, a return shows only if another
 * recorded thread leaves for this one, and otherwise has to be estimated. */
#ifndef PD_DECODE_SCHEDULE_H
#define PD_DECODE_SCHEDULE_H
#include "cmd/pd-decode/file/losses.h"
#include "cmd/pd-decode/timing/made_samples.h"

/* Where and when a record was written. Times must never go back. */
struct moment {
	uint64_t time;
	uint32_t pid, tid, cpu;
};

struct schedule_options {
	bool off_cpu, wall, latency; /* the events to make */
	bool has_switch_records; /* if that is known beforehand */
	bool only_preemptions; /* the other waits come from BPF */
	uint32_t cpu_count; /* or 0 */
};

/* Some of the waits. */
struct wait_tally {
	uint64_t count, time;
};

struct schedule_tallies {
	struct wait_tally all, without_stack, estimated;
	uint64_t dropped;
	uint64_t running_time, unsampled_time;
	bool saw_switch, saw_whole_system;
};

struct schedule;

/* Borrows both. `start` is when the recording began. */
struct schedule *schedule_new(struct made_samples *made, struct losses *losses,
			      const struct schedule_options *options, uint64_t start);
void schedule_free(struct schedule *schedule);

/* A thread that was there before the recording began. */
void schedule_add_existing(struct schedule *schedule, uint32_t pid, uint32_t tid);
void schedule_fork(struct schedule *schedule, uint64_t time, const struct task_record *fork);
/* Call these two before the tasks learn of them. */
void schedule_rename(struct schedule *schedule, struct moment at, const struct comm_record *comm);
void schedule_exit(struct schedule *schedule, struct moment at);

void schedule_switch_record(struct schedule *schedule, struct moment at,
			    const struct record *record);
/* `next` is the thread that takes over, or 0. */
void schedule_sched_switch(struct schedule *schedule, const struct played_sample *played,
			   enum thread_state state, uint32_t next);
void schedule_context_switch(struct schedule *schedule, const struct played_sample *played);
void schedule_wake(struct schedule *schedule, uint64_t time, uint32_t tid, struct waker waker);
/* A sample of the event that says where threads run. `nanoseconds` is its period, or 0. */
void schedule_running_sample(struct schedule *schedule, const struct played_sample *played,
			     uint64_t nanoseconds);
/* Any other sample still shows that its thread runs. */
void schedule_other_sample(struct schedule *schedule, const struct sample_fields *fields);
void schedule_records_lost(struct schedule *schedule);

/* Counts what is still open up to the recording's last record. */
const struct schedule_tallies *schedule_finish(struct schedule *schedule, uint64_t end);

#endif
