#include "cmd/pd-decode/timing/timing.h"

#include "cmd/pd-decode/timing/bpf_waits.h"
#include "cmd/pd-decode/timing/spans.h"
#include "cmd/pd-decode/timing/wait_notes.h"
#include "common/base/event_name.h"

#define NANOSECONDS 1000000000

/* One --span, and the numbers of its events. */
struct span_pair {
	uint32_t enter, exit;
	struct spans *spans;
};

struct timing {
	const struct timing_options *options;
	struct recording *recording;
	struct made_samples *made;
	struct losses losses;
	bool started;
	uint64_t last_time;
	struct event_roles roles;
	VEC(struct span_pair) pairs;
	struct schedule_options schedule_options;
	struct schedule *schedule; /* NULL unless it is needed */
	VEC(struct task_record) existing; /* threads that were told of before there was one */
	/* In a container: from the kernel's id of a thread to the one that records have. */
	struct pairmap local_tids;
};

struct timing *timing_new(const struct timing_options *options, struct recording *recording,
			  struct timeline *timeline, struct made_samples *made)
{
	struct timing *timing = xmalloc(sizeof(*timing));
	*timing = (struct timing){ .options = options, .recording = recording, .made = made };
	if (timing_is_asked_for(options))
		timeline_watch_losses(timeline, &timing->losses);
	return timing;
}

void timing_free(struct timing *timing)
{
	if (!timing)
		return;
	vec_each(&timing->pairs, pair)
		spans_free(pair->spans);
	vec_release(&timing->pairs);
	schedule_free(timing->schedule);
	vec_release(&timing->existing);
	vec_release(&timing->roles.of_event);
	pairmap_release(&timing->local_tids);
	losses_release(&timing->losses);
	free(timing);
}

static void update_roles(struct timing *timing)
{
	event_roles_update(&timing->roles, timing->made->builder, &timing->recording->events);
}

/* A tracepoint may also be named without its system, if no event has the whole name. */
static bool find_span_end(const struct timing *timing, const char *name, uint32_t *found,
			  struct error *err)
{
	const struct event_role *events = timing->roles.of_event.items;
	const uint32_t count = timing->roles.of_event.count;
	for (*found = 0; *found < count; ++*found)
		if (event_name_is(events[*found].name, name))
			return true;
	AUTO_BUFFER names = { 0 };
	uint32_t matches = 0;
	for (uint32_t i = 0; i < count; i++) {
		const char *colon = strchr(events[i].name, ':');
		if (colon && event_name_is(colon + 1, name)) {
			*found = i;
			matches++;
		}
		buffer_printf(&names, "%s%s", i ? ", " : "", events[i].name);
	}
	return matches == 1 ||
	       fail(err, "--span: %s has %s event '%s'; its events are %s", timing->recording->name,
		    matches ? "more than one" : "no", name, buffer_text(&names));
}

static void start_schedule(struct timing *timing, uint64_t time)
{
	const struct timing_options *options = timing->options;
	timing->schedule_options = (struct schedule_options){
		.off_cpu = options->off_cpu,
		.wall = options->wall,
		.latency = options->latency,
		.has_switch_records = timing->roles.has_switch_records,
		.only_preemptions = timing->roles.has[ROLE_BPF_WAIT],
		.cpu_count = timing->recording->features.cpus_online,
	};
	timing->schedule =
		schedule_new(timing->made, &timing->losses, &timing->schedule_options, time);
	vec_each(&timing->existing, task)
		schedule_add_existing(timing->schedule, task->pid, task->tid);
}

/* Not sooner than the first record with a time, since a pipe describes its events as it goes. */
static bool start(struct timing *timing, uint64_t time, struct error *err)
{
	const struct timing_options *options = timing->options;
	timing->started = true;
	update_roles(timing);
	for (const struct span_ends *ends = options->spans;
	     timing->pairs.count < options->span_count; ends++) {
		struct span_pair pair;
		if (!find_span_end(timing, ends->enter, &pair.enter, err) ||
		    !find_span_end(timing, ends->exit, &pair.exit, err))
			return false;
		const struct event_role *events = timing->roles.of_event.items;
		pair.spans = spans_new(timing->made, &timing->losses, events[pair.enter].name,
				       events[pair.exit].name);
		vec_push(&timing->pairs, pair);
	}
	if (options->off_cpu || options->wall || options->latency)
		start_schedule(timing, time);
	return true;
}

static inline bool reach(struct timing *timing, uint64_t time, struct error *err)
{
	timing->last_time = time > timing->last_time ? time : timing->last_time;
	return likely(timing->started) || start(timing, time, err);
}

static uint32_t local_tid(struct timing *timing, const struct sample_fields *fields,
			  const struct sched_fields *sched)
{
	const bool is_known = sched->own_tid && fields->tid && fields->tid != NO_ID;
	if (unlikely(is_known && sched->own_tid != fields->tid))
		pairmap_put(&timing->local_tids, sched->own_tid, 0, fields->tid);
	return timing->local_tids.count ? pairmap_get(&timing->local_tids, sched->other_tid, 0)
					: sched->other_tid;
}

/* An interrupt wakes a thread on behalf of a device or a timer, not of whoever was running. */
static struct waker waker_of(struct timing *timing, const struct sample_fields *fields,
			     const struct sched_fields *sched)
{
	struct sample_builder *builder = timing->made->builder;
	if (sched->in_interrupt)
		return (struct waker){ dictionary_add_string(builder->modules.dict, "[interrupt]"),
				       0 };
	return (struct waker){ tasks_find(builder->tasks, fields->pid, fields->tid)->comm,
			       fields->tid == NO_ID ? 0 : fields->tid };
}

static void take_sched_sample(struct timing *timing, const struct event_role *role,
			      const struct played_sample *played)
{
	const struct sample_fields *fields = played->fields;
	struct sched_fields sched;
	if (unlikely(!sched_fields_read(&role->layout, fields, &sched))) {
		losses_add(&timing->losses, (struct loss){ fields->time, fields->time + 1 });
		return;
	}
	const uint32_t other = local_tid(timing, fields, &sched);
	if (role->role == ROLE_SCHED_SWITCH) {
		schedule_sched_switch(timing->schedule, played, sched.state, other);
		return;
	}
	schedule_other_sample(timing->schedule, fields);
	if (role->role == ROLE_WAKING)
		schedule_wake(timing->schedule, fields->time, other,
			      waker_of(timing, fields, &sched));
	else if (!timing->roles.has[ROLE_WAKING])
		schedule_wake(timing->schedule, fields->time, other, (struct waker){ 0 });
}

/* How long a sample of cycles stands for, where no switch tells. */
static uint64_t time_between_samples(const struct timing *timing, uint32_t event)
{
	const struct attr *attr = &timing->recording->events.list.items[event].attr;
	const bool only_bpf = timing->roles.has[ROLE_BPF_WAIT] && !timing->roles.has_switch_records;
	return only_bpf && attr->frequency && attr->period ? NANOSECONDS / attr->period : 0;
}

static void schedule_sample(struct timing *timing, const struct played_sample *played)
{
	const struct event_role *role = &timing->roles.of_event.items[played->event];
	if (role->role == ROLE_CLOCK)
		schedule_running_sample(timing->schedule, played, played->period);
	else if (role->role == ROLE_CYCLES && !timing->roles.has[ROLE_CLOCK])
		schedule_running_sample(timing->schedule, played,
					time_between_samples(timing, played->event));
	else if (role->role == ROLE_CONTEXT_SWITCH)
		schedule_context_switch(timing->schedule, played);
	else if (role->role && role->layout.format)
		take_sched_sample(timing, role, played);
	else
		schedule_other_sample(timing->schedule, played->fields);
}

static enum sample_fate take_bpf_wait(struct timing *timing, const struct played_sample *played)
{
	const struct timing_options *options = timing->options;
	struct sample_fields fields = *played->fields;
	if (!bpf_wait_unpack(timing->made->builder->tasks,
			     &timing->recording->events.list.items[played->event].attr, &fields))
		return SAMPLE_IS_MALFORMED;
	struct made_sample plan = { .time = fields.time,
				    .period = fields.period,
				    .cpu = fields.cpu,
				    .is_whole = true,
				    .state = STATE_SLEEPING };
	for (plan.event = MADE_OFF_CPU; plan.event <= MADE_WALL; plan.event++) {
		const bool is_wanted =
			plan.event == MADE_WALL
				? options->wall
				: options->off_cpu || !(options->wall || options->latency);
		if (!is_wanted)
			continue;
		plan.source = kept_sample_new(played);
		made_samples_add(timing->made, &plan);
	}
	return SAMPLE_IS_REPLACED;
}

enum sample_fate timing_take_sample(struct timing *timing, const struct played_sample *played,
				    struct error *err)
{
	if (unlikely(event_is_bpf_wait(&timing->recording->events.list.items[played->event])))
		return take_bpf_wait(timing, played);
	const struct timing_options *options = timing->options;
	bool is_replaced = options->wall || options->latency;
	if (unlikely(played->fields->time == NO_TIME)) {
		error_set(err, "the samples of %s have no times to measure; record with -T",
			  timing->recording->name);
		return SAMPLE_FAILS;
	}
	if (!reach(timing, played->fields->time, err))
		return SAMPLE_FAILS;
	if (unlikely(played->event >= timing->roles.of_event.count))
		update_roles(timing);
	if (timing->schedule)
		schedule_sample(timing, played);
	/* In this order, so that a span may end where the next begins. */
	vec_each(&timing->pairs, pair) {
		if (pair->exit == played->event)
			spans_exit(pair->spans, played);
		if (pair->enter == played->event)
			spans_enter(pair->spans, played);
		is_replaced |= pair->exit == played->event || pair->enter == played->event;
	}
	return is_replaced ? SAMPLE_IS_REPLACED : SAMPLE_PASSES;
}

static void schedule_record(struct timing *timing, const struct timed_record *timed)
{
	const struct events *events = &timing->recording->events;
	const struct record *record = &timed->record;
	const struct thread_ids ids = events_trailer_ids(events, timed->event, record);
	const struct moment at = { timed->time, ids.pid, ids.tid,
				   events_record_cpu(events, timed->event, record) };
	struct task_record task;
	struct comm_record comm;
	if (record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE)
		schedule_switch_record(timing->schedule, at, record);
	else if (record->type == RECORD_FORK && record_parse_task(record, &task))
		schedule_fork(timing->schedule, at.time, &task);
	else if (record->type == RECORD_EXIT && record_parse_task(record, &task))
		schedule_exit(timing->schedule,
			      (struct moment){ at.time, task.pid, task.tid, at.cpu });
	else if (record->type == RECORD_COMM && record_parse_comm(record, &comm))
		schedule_rename(timing->schedule, at, &comm);
	else if (record->type == RECORD_LOST)
		schedule_records_lost(timing->schedule);
}

bool timing_take_record(struct timing *timing, const struct timed_record *timed, struct error *err)
{
	const struct record *record = &timed->record;
	struct task_record task;
	/* perf makes these up, without a time, for the threads that it finds at the start. */
	if (!timed->time) {
		if (record->type != RECORD_FORK || !record_parse_task(record, &task))
			return true;
		if (timing->schedule)
			schedule_add_existing(timing->schedule, task.pid, task.tid);
		else
			vec_push(&timing->existing, task);
		return true;
	}
	if (!reach(timing, timed->time, err))
		return false;
	if (timing->schedule)
		schedule_record(timing, timed);
	if (record->type == RECORD_EXIT && record_parse_task(record, &task))
		vec_each(&timing->pairs, pair)
			spans_end_thread(pair->spans, task.tid);
	return true;
}

bool timing_finish(struct timing *timing, const struct record_counts *counts, struct error *err)
{
	struct dictionary *dict = timing->made->builder->modules.dict;
	if (!reach(timing, timing->last_time, err))
		return false;
	vec_each(&timing->pairs, pair)
		spans_finish(pair->spans, dict);
	if (!timing->schedule) {
		if (!timing->roles.has[ROLE_BPF_WAIT] &&
		    (counts->by_type[RECORD_SWITCH] || counts->by_type[RECORD_SWITCH_CPU_WIDE] ||
		     timing->roles.has[ROLE_SCHED_SWITCH]))
			wait_notes_hint(dict);
		return true;
	}
	if (record_counts_lost_at_end(counts))
		losses_add(&timing->losses, (struct loss){ 0, UINT64_MAX });
	return wait_notes_write(&timing->schedule_options,
				schedule_finish(timing->schedule, timing->last_time),
				&timing->roles, timing->recording, dict, err);
}
