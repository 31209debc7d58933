#include "cmd/pd-decode/timing/schedule.h"

#include <sys/param.h>

/* The kernel works for a thread a little longer after it has told of its leaving. */
#define SWITCH_NANOSECONDS 100000

/* When a thread was woken, and by whom. Zeroed, it was not. */
struct wake {
	uint64_t time;
	struct waker waker;
};

struct runner {
	uint32_t pid, tid, cpu;
	enum thread_state state;
	uint64_t since; /* it has been in that state, less what is counted already */
	uint64_t unsampled; /* running time that its next sample is to stand for */
	uint32_t counted_in; /* the era in which it counts among the running; 0 if it does not */
	bool left_by_record;
	struct wake wake;
	struct kept_sample *at_switch, *last_sample;
};

struct schedule {
	struct made_samples *made;
	struct losses *losses;
	struct schedule_options options;
	uint64_t start;
	struct pairmap runners; /* by tid */
	/* After a loss nobody is known to run, so a new era begins. */
	uint32_t era, running;
	struct schedule_tallies tallies;
};

struct schedule *schedule_new(struct made_samples *made, struct losses *losses,
			      const struct schedule_options *options, uint64_t start)
{
	struct schedule *schedule = xmalloc(sizeof(*schedule));
	*schedule = (struct schedule){
		.made = made, .losses = losses, .options = *options, .start = start, .era = 1
	};
	return schedule;
}

static void replace(struct kept_sample **place, struct kept_sample *kept)
{
	kept_sample_drop(*place);
	*place = kept;
}

static void runner_free(struct runner *runner)
{
	if (!runner)
		return;
	kept_sample_drop(runner->at_switch);
	kept_sample_drop(runner->last_sample);
	free(runner);
}

void schedule_free(struct schedule *schedule)
{
	if (!schedule)
		return;
	for (size_t i = 0; i < schedule->runners.capacity; i++)
		runner_free((void *)(uintptr_t)schedule->runners.slots[i].value);
	pairmap_release(&schedule->runners);
	free(schedule);
}

static struct runner *find_runner(const struct schedule *schedule, uint32_t tid)
{
	return (void *)(uintptr_t)pairmap_get(&schedule->runners, tid, 0);
}

static void set_state(struct schedule *schedule, struct runner *runner, enum thread_state state,
		      uint64_t since)
{
	schedule->running += (state == STATE_RUNNING) - (runner->counted_in == schedule->era);
	runner->counted_in = state == STATE_RUNNING ? schedule->era : 0;
	runner->state = state;
	runner->since = since;
}

/* Tid 0 is the idle task of every processor, and no thread. NULL for that. */
static struct runner *add_runner(struct schedule *schedule, struct moment at,
				 enum thread_state state)
{
	if (!at.tid || at.tid == NO_ID)
		return NULL;
	struct runner *runner = xmalloc(sizeof(*runner));
	*runner = (struct runner){ .pid = at.pid, .tid = at.tid, .cpu = at.cpu };
	set_state(schedule, runner, state, at.time);
	pairmap_put(&schedule->runners, at.tid, 0, (uintptr_t)runner);
	return runner;
}

/* A thread that is new to us runs, and has for `ran`. NULL after its exit, which its last switches
 * and samples follow. */
static inline struct runner *runner_at(struct schedule *schedule, struct moment at, uint64_t ran)
{
	struct runner *runner = find_runner(schedule, at.tid);
	if (likely(runner))
		return runner->state == STATE_DEAD ? NULL : runner;
	if (!at.tid || tasks_find(schedule->made->builder->tasks, at.pid, at.tid)->exited)
		return NULL;
	at.time -= MIN(ran, at.time);
	return add_runner(schedule, at, STATE_RUNNING);
}

static struct moment moment_of(const struct sample_fields *fields)
{
	return (struct moment){ fields->time, fields->pid, fields->tid, fields->cpu };
}

static struct made_sample plan_for(const struct runner *runner, enum made_event event,
				   uint64_t time, uint64_t period)
{
	return (struct made_sample){ .event = event,
				     .time = time,
				     .period = period,
				     .pid = runner->pid,
				     .tid = runner->tid,
				     .cpu = runner->cpu,
				     .state = runner->state };
}

static void add_made(struct schedule *schedule, struct made_sample *plan, enum made_event event)
{
	plan->event = event;
	kept_sample_share(plan->source);
	made_samples_add(schedule->made, plan);
}

/* Before its first switch, a thread did not go to sleep within the recording. */
static bool has_left(const struct runner *runner)
{
	return runner->state > STATE_RUNNING && runner->state < STATE_STARTING;
}

static bool has_callers(const struct schedule *schedule, const struct kept_sample *kept)
{
	return kept && attr_has_callers(&schedule->made->events->list.items[kept->event].attr);
}

static void tally(struct wait_tally *tally, uint64_t time)
{
	tally->count++;
	tally->time += time;
}

/* It lasted until `end`, which may be an estimate that is made only `now`. */
static void make_wait(struct schedule *schedule, const struct runner *runner, uint64_t end,
		      uint64_t now, bool is_estimate)
{
	const struct schedule_options *options = &schedule->options;
	struct schedule_tallies *tallies = &schedule->tallies;
	if (options->only_preemptions && runner->state != STATE_PREEMPTED &&
	    runner->state != STATE_STARTING)
		return;
	if (losses_between(schedule->losses, runner->since, now)) {
		tallies->dropped += has_left(runner);
		return;
	}
	struct made_sample plan = plan_for(runner, MADE_WALL, now, end - MIN(runner->since, end));
	if (has_left(runner)) {
		const bool has_stack = has_callers(schedule, runner->at_switch);
		plan.stands_in = !has_stack && runner->last_sample &&
				 (!runner->at_switch || has_callers(schedule, runner->last_sample));
		plan.source = plan.stands_in ? runner->last_sample : runner->at_switch;
		tally(&tallies->all, plan.period);
		if (!has_stack)
			tally(&tallies->without_stack, plan.period);
		if (is_estimate)
			tally(&tallies->estimated, plan.period);
	}
	plan.waker = runner->wake.waker;
	plan.has_runqueue = runner->wake.time && !is_estimate;
	plan.runqueue = end - MIN(MAX(runner->wake.time, runner->since), end);
	if (options->off_cpu && has_left(runner))
		add_made(schedule, &plan, MADE_OFF_CPU);
	if (options->wall && plan.period)
		add_made(schedule, &plan, MADE_WALL);
}

static void start_running(struct schedule *schedule, struct runner *runner, uint64_t since)
{
	replace(&runner->at_switch, NULL);
	runner->wake = (struct wake){ 0 };
	set_state(schedule, runner, STATE_RUNNING, since);
}

/* The thread is back on a processor at this very moment. */
static void resume(struct schedule *schedule, struct runner *runner, uint64_t now)
{
	if (runner->state != STATE_RUNNING)
		make_wait(schedule, runner, now, now, false);
	start_running(schedule, runner, now);
}

/* The thread runs, and has for up to `ran`, although no record has told of its return. */
static void resume_unseen(struct schedule *schedule, struct runner *runner, uint64_t now,
			  uint64_t ran)
{
	uint64_t since = MAX(runner->since, now - MIN(ran, now));
	if (!schedule->options.has_switch_records) {
		since = runner->wake.time ? MAX(runner->since, runner->wake.time) : since;
		make_wait(schedule, runner, since, now, true);
	} else if (has_left(runner)) {
		schedule->tallies.dropped++;
	} else {
		since = runner->since;
	}
	start_running(schedule, runner, since);
}

/* Counts the time that it has run up to now. If that is not known, `otherwise` will have to do. */
static inline void count_running(struct schedule *schedule, struct runner *runner, uint64_t now,
				 uint64_t otherwise)
{
	if (unlikely(runner->state != STATE_RUNNING))
		resume_unseen(schedule, runner, now, otherwise);
	runner->unsampled += losses_between(schedule->losses, runner->since, now)
				     ? otherwise
				     : now - MIN(runner->since, now);
	set_state(schedule, runner, STATE_RUNNING, now);
}

static void leave(struct schedule *schedule, struct runner *runner, struct moment at,
		  enum thread_state state)
{
	count_running(schedule, runner, at.time, 0);
	/* Another processor may wake it while it is on its way out. */
	if (state == STATE_PREEMPTED || at.time - runner->wake.time > SWITCH_NANOSECONDS)
		runner->wake = (struct wake){ 0 };
	runner->cpu = at.cpu;
	runner->left_by_record = false;
	set_state(schedule, runner, state, at.time);
}

/* Whether this is still the switch that a sample of sched_switch began. */
static bool is_leaving(struct schedule *schedule, const struct runner *runner, uint64_t now)
{
	return has_left(runner) && !runner->left_by_record &&
	       !losses_between(schedule->losses, runner->since, now);
}

void schedule_switch_record(struct schedule *schedule, struct moment at,
			    const struct record *record)
{
	schedule->tallies.saw_whole_system |= record->type == RECORD_SWITCH_CPU_WIDE;
	schedule->options.has_switch_records = schedule->tallies.saw_switch = true;
	struct runner *runner = runner_at(schedule, at, 0);
	if (!runner)
		return;
	if (!(record->misc & MISC_SWITCH_OUT)) {
		resume(schedule, runner, at.time);
		return;
	}
	if (is_leaving(schedule, runner, at.time)) {
		runner->unsampled += at.time - MIN(runner->since, at.time);
		runner->since = at.time;
	} else {
		leave(schedule, runner, at,
		      record->misc & MISC_SWITCH_PREEMPTED ? STATE_PREEMPTED : STATE_SLEEPING);
	}
	runner->left_by_record = true;
}

/* What no sample has stood for yet goes to the last one. */
static void end_runner(struct schedule *schedule, struct runner *runner, uint64_t now)
{
	if (schedule->options.wall && runner->unsampled && schedule->tallies.saw_switch) {
		struct made_sample plan = plan_for(runner, MADE_WALL, now, runner->unsampled);
		plan.state = STATE_RUNNING;
		plan.source = runner->last_sample;
		add_made(schedule, &plan, MADE_WALL);
		schedule->tallies.running_time += plan.period;
		schedule->tallies.unsampled_time += plan.source ? 0 : plan.period;
	}
	runner->unsampled = 0;
	set_state(schedule, runner, STATE_DEAD, now);
}

static void remove_runner(struct schedule *schedule, struct runner *runner, uint64_t now)
{
	end_runner(schedule, runner, now);
	pairmap_put(&schedule->runners, runner->tid, 0, 0);
	runner_free(runner);
}

void schedule_sched_switch(struct schedule *schedule, const struct played_sample *played,
			   enum thread_state state, uint32_t next)
{
	const struct moment at = moment_of(played->fields);
	schedule->tallies.saw_switch = true;
	schedule->tallies.saw_whole_system |= !at.tid;
	struct runner *runner = runner_at(schedule, at, 0);
	if (runner) {
		leave(schedule, runner, at, state);
		replace(&runner->at_switch, kept_sample_new(played));
		if (state == STATE_DEAD)
			end_runner(schedule, runner, at.time);
	}
	runner = schedule->options.has_switch_records ? NULL : find_runner(schedule, next);
	if (runner && runner->state != STATE_DEAD)
		resume(schedule, runner, at.time);
}

void schedule_context_switch(struct schedule *schedule, const struct played_sample *played)
{
	const struct moment at = moment_of(played->fields);
	struct runner *runner = runner_at(schedule, at, 0);
	if (!runner)
		return;
	if (!is_leaving(schedule, runner, at.time))
		count_running(schedule, runner, at.time, 0);
	else if (has_callers(schedule, runner->at_switch))
		return;
	replace(&runner->at_switch, kept_sample_new(played));
}

void schedule_wake(struct schedule *schedule, uint64_t time, uint32_t tid, struct waker waker)
{
	struct runner *runner = find_runner(schedule, tid);
	if (!runner || runner->state == STATE_PREEMPTED)
		return;
	/* One wake-up may be told twice; the first telling is the waker's own. */
	if (runner->state == STATE_RUNNING || runner->wake.time < runner->since)
		runner->wake = (struct wake){ time, waker };
}

/* The kernel may be sampled on both sides of a switch, while the thread seems to be away. */
static bool shows_running(const struct schedule *schedule, const struct runner *runner,
			  const struct sample_fields *fields)
{
	return runner->state == STATE_RUNNING || fields->mode == MODE_USER ||
	       runner->state == STATE_UNKNOWN ||
	       (!schedule->options.has_switch_records &&
		fields->time - runner->since > SWITCH_NANOSECONDS);
}

void schedule_other_sample(struct schedule *schedule, const struct sample_fields *fields)
{
	struct runner *runner = find_runner(schedule, fields->tid);
	if (runner && has_left(runner) && shows_running(schedule, runner, fields))
		resume_unseen(schedule, runner, fields->time, 0);
}

void schedule_running_sample(struct schedule *schedule, const struct played_sample *played,
			     uint64_t nanoseconds)
{
	const struct schedule_options *options = &schedule->options;
	const struct moment at = moment_of(played->fields);
	struct runner *runner = runner_at(schedule, at, nanoseconds);
	if (!runner)
		return;
	if (shows_running(schedule, runner, played->fields))
		count_running(schedule, runner, at.time, nanoseconds);
	replace(&runner->last_sample, kept_sample_new(played));
	struct made_sample plan = plan_for(runner, MADE_WALL, at.time, runner->unsampled);
	runner->unsampled = 0;
	plan.cpu = at.cpu;
	plan.state = STATE_RUNNING;
	plan.source = runner->last_sample;
	plan.is_whole = true;
	/* With BPF alone, nothing tells when it did not run. */
	if (options->only_preemptions && !options->has_switch_records &&
	    !schedule->tallies.saw_switch)
		plan.period = nanoseconds;
	schedule->tallies.running_time += plan.period;
	if (options->wall && plan.period)
		add_made(schedule, &plan, MADE_WALL);
	if (!options->latency)
		return;
	const uint32_t threads = MIN(MAX(schedule->running, 1), options->cpu_count ?: UINT32_MAX);
	plan.period = (nanoseconds ?: plan.period) / threads;
	plan.state = STATE_NONE;
	add_made(schedule, &plan, MADE_LATENCY);
}

void schedule_records_lost(struct schedule *schedule)
{
	schedule->era++;
	schedule->running = 0;
}

void schedule_add_existing(struct schedule *schedule, uint32_t pid, uint32_t tid)
{
	if (!find_runner(schedule, tid))
		add_runner(schedule, (struct moment){ schedule->start, pid, tid, NO_ID },
			   STATE_UNKNOWN);
}

void schedule_fork(struct schedule *schedule, uint64_t time, const struct task_record *fork)
{
	runner_at(schedule, (struct moment){ time, fork->parent_pid, fork->parent_tid, NO_ID }, 0);
	struct runner *earlier = find_runner(schedule, fork->tid);
	if (earlier)
		remove_runner(schedule, earlier, time);
	add_runner(schedule, (struct moment){ time, fork->pid, fork->tid, NO_ID }, STATE_STARTING);
}

void schedule_exit(struct schedule *schedule, struct moment at)
{
	if (runner_at(schedule, at, 0))
		count_running(schedule, find_runner(schedule, at.tid), at.time, 0);
	struct runner *runner = find_runner(schedule, at.tid);
	if (runner)
		remove_runner(schedule, runner, at.time);
}

void schedule_rename(struct schedule *schedule, struct moment at, const struct comm_record *comm)
{
	struct runner *renamed = runner_at(schedule, at, 0);
	if (!comm->exec)
		return;
	/* Its last sample is of the old program, whose maps are about to go. */
	if (renamed)
		replace(&renamed->last_sample, NULL);
	if (find_runner(schedule, at.tid))
		return;
	/* Another thread has called exec, and takes over the id of the main one, which has exited.
	 */
	for (size_t i = 0; i < schedule->runners.capacity; i++) {
		const struct runner *runner = (void *)(uintptr_t)schedule->runners.slots[i].value;
		if (runner && runner->pid == at.pid) {
			schedule_exit(schedule,
				      (struct moment){ at.time, at.pid, runner->tid, at.cpu });
			break;
		}
	}
	add_runner(schedule, at, STATE_RUNNING);
}

static int by_tid(const void *left, const void *right, void *unused)
{
	(void)unused;
	return COMPARE((*(struct runner *const *)left)->tid, (*(struct runner *const *)right)->tid);
}

const struct schedule_tallies *schedule_finish(struct schedule *schedule, uint64_t end)
{
	VEC(struct runner *) runners = { 0 };
	for (size_t i = 0; i < schedule->runners.capacity; i++)
		if (schedule->runners.slots[i].value)
			vec_push(&runners, (void *)(uintptr_t)schedule->runners.slots[i].value);
	vec_sort(&runners, by_tid, NULL);
	const struct schedule_tallies *tallies = &schedule->tallies;
	/* A busy system is never idle, and shows itself only by the returns that it has. */
	const bool sees_returns = schedule->options.has_switch_records ||
				  tallies->saw_whole_system ||
				  tallies->estimated.count <= tallies->all.count / 100;
	vec_each(&runners, each) {
		struct runner *runner = *each;
		if (runner->state == STATE_DEAD)
			continue;
		if (runner->state != STATE_RUNNING && sees_returns) {
			runner->wake.time = 0; /* it never left the queue */
			make_wait(schedule, runner, end, end, false);
		} else {
			count_running(schedule, runner, end, 0);
		}
		end_runner(schedule, runner, end);
	}
	vec_release(&runners);
	return tallies;
}
