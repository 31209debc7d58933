#include "cmd/pd-decode/timing/made_samples.h"

#include "cmd/pd-decode/timing/bpf_waits.h"

static const char *const STATE_NAMES[STATE_COUNT] = {
	[STATE_RUNNING] = "running", [STATE_PREEMPTED] = "preempted", [STATE_SLEEPING] = "sleeping",
	[STATE_DISK] = "disk",	     [STATE_STOPPED] = "stopped",     [STATE_TRACED] = "traced",
	[STATE_PARKED] = "parked",   [STATE_IDLE] = "idle",	      [STATE_STARTING] = "starting",
	[STATE_UNKNOWN] = "unknown",
};

static struct dictionary *dictionary_of(const struct made_samples *made)
{
	return made->builder->modules.dict;
}

static void empty_queue(struct made_samples *made)
{
	vec_each(&made->queue, plan) {
		kept_sample_drop(plan->source);
		kept_sample_drop(plan->exit);
	}
	made->given = made->queue.count = 0;
}

void made_samples_add(struct made_samples *made, const struct made_sample *plan)
{
	/* No sooner, since the sample that was given last points into its source. */
	if (!made_samples_are_due(made))
		empty_queue(made);
	vec_push(&made->queue, *plan);
}

event_id made_samples_event(struct made_samples *made, enum made_event event)
{
	static const char *const NAMES[MADE_EVENT_COUNT] = { OFF_CPU_EVENT, "wall-time",
							     "latency-time", "span-time" };
	if (likely(made->event_ids[event]))
		return made->event_ids[event];
	struct dictionary *dict = dictionary_of(made);
	const struct event entry = { .name = dictionary_add_string(dict, NAMES[event]),
				     .unit = dictionary_add_string(dict, "nanoseconds") };
	return made->event_ids[event] = dictionary_add_event(dict, &entry);
}

/* A stack that is lent says where its thread was, and not what the thread touched there. */
static void forget_access(struct sample_fields *fields)
{
	fields->raw_size = fields->instruction_latency = 0;
	fields->address = fields->weight = fields->data_source = 0;
	fields->physical_address = fields->data_page_size = 0;
}

static void fill_from(struct made_samples *made, const struct kept_sample *kept, bool is_whole,
		      struct sample *sample)
{
	const struct recorded_event *event = &made->events->list.items[kept->event];
	struct sample_fields fields;
	fields_parse(made->events, kept->event, &kept->record, &fields);
	const bool is_bpf_wait = event_is_bpf_wait(event);
	if (unlikely(is_bpf_wait))
		bpf_wait_unpack(made->builder->tasks, &event->attr, &fields);
	if (!is_whole)
		forget_access(&fields);
	/* The kernel writes a deferred chain only when the wait is over. */
	const struct deferred_record *chain = kept->chain.chain ? &kept->chain : NULL;
	uint64_t cookie;
	if (!chain && chain_is_deferred(&fields, &cookie))
		chain = deferred_chain(made->deferred, fields.tid, cookie);
	sample_builder_fill(made->builder, kept->event, &fields, chain, sample);
	sample->user.stack_in_file = kept->record.mapped;
	if (unlikely(is_bpf_wait) && sample->stack.depth >= BPF_WAIT_FRAMES_MOST)
		sample->stop = STOP_TRUNCATED;
	if (is_whole)
		return;
	sample->has &= ~(SAMPLE_HAS_ADDRESS | SAMPLE_HAS_WEIGHT | SAMPLE_HAS_DATA_SOURCE);
	sample->branch_count = 0;
}

static void fill_without_stack(struct made_samples *made, const struct made_sample *plan,
			       struct sample *sample)
{
	struct dictionary *dict = dictionary_of(made);
	const struct location level = { .function = dictionary_add_string(dict, "[no stack]") };
	const struct frame frame = { .module = made->builder->modules.unknown,
				     .flags = FRAME_NO_OFFSET | FRAME_LINES,
				     .symbol = { .levels = &level, .level_count = 1 } };
	made->no_stack = dictionary_add_frame(dict, &frame);
	*sample = (struct sample){
		.count = 1,
		.pid = plan->pid,
		.tid = plan->tid,
		.comm = tasks_find(made->builder->tasks, plan->pid, plan->tid)->comm,
		.ip = made->no_stack,
		.stack = { .frames = &made->no_stack, .depth = 1 },
	};
}

/* A label whose name is taken gets the prefix, unless that would only repeat the value. */
static void merge_labels(struct made_samples *made, struct labels more, const char *prefix)
{
	for (struct label label, other; labels_next(&more, &label);) {
		if (labels_find(labels_in(&made->labels), label.name, &other)) {
			if (!strcmp(label.value, other.value))
				continue;
			made->name.size = 0;
			buffer_add_text(&made->name, prefix);
			buffer_add_text(&made->name, label.name);
			label.name = buffer_text(&made->name);
			if (labels_find(labels_in(&made->labels), label.name, &other))
				continue;
		}
		labels_add(&made->labels, label);
	}
}

/* Flattened, so that the lengths of the names are constants. */
__attribute__((flatten)) static void add_own_labels(struct made_samples *made,
						    const struct made_sample *plan)
{
	struct buffer *labels = &made->labels;
	if (plan->state)
		labels_add(labels, (struct label){ "state", STATE_NAMES[plan->state], false });
	if (plan->waker.name)
		labels_add(labels,
			   (struct label){ "waker",
					   dictionary_string(dictionary_of(made), plan->waker.name),
					   false });
	if (plan->waker.tid)
		labels_add_number(labels, "waker_tid", plan->waker.tid);
	if (plan->has_runqueue)
		labels_add_number(labels, "runqueue", plan->runqueue);
	if (plan->stands_in)
		labels_add(labels, (struct label){ "stand_in", "last-sample", false });
	if (plan->event == MADE_SPAN)
		labels_add_number(labels, "duration", plan->period);
}

bool made_samples_take(struct made_samples *made, struct sample *sample)
{
	const struct made_sample *plan = &made->queue.items[made->given++];
	made->labels.size = made->exit_labels.size = 0;
	if (plan->exit) {
		fill_from(made, plan->exit, true, sample);
		buffer_add(&made->exit_labels, sample->labels.bytes, sample->labels.size);
	}
	if (plan->source)
		fill_from(made, plan->source, plan->is_whole, sample);
	else
		fill_without_stack(made, plan, sample);
	sample->event = made_samples_event(made, plan->event);
	sample->time = plan->time;
	sample->period = plan->period;
	sample->cpu = plan->cpu;
	add_own_labels(made, plan);
	if (sample->labels.size || made->exit_labels.size) {
		merge_labels(made, sample->labels, "enter_");
		merge_labels(made, labels_in(&made->exit_labels), "exit_");
	}
	sample->labels = labels_in(&made->labels);
	return plan->state > STATE_RUNNING;
}

void made_samples_release(struct made_samples *made)
{
	empty_queue(made);
	vec_release(&made->queue);
	buffer_release(&made->labels);
	buffer_release(&made->exit_labels);
	buffer_release(&made->name);
}
