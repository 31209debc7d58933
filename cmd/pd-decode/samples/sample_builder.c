#include "cmd/pd-decode/samples/sample_builder.h"

void sample_builder_init(struct sample_builder *builder, struct dictionary *dict,
			 struct recording *recording, bool no_callers)
{
	*builder =
		(struct sample_builder){ .recording = recording,
					 .no_callers = no_callers,
					 .field_labels = { .recording = recording, .dict = dict },
					 .memory_labels = { .recording = recording,
							    .modules = &builder->modules,
							    .kernel = &builder->kernel },
					 .stack_builder.frames = &builder->frames };
	modules_init(&builder->modules, dict, recording);
	kernel_maps_init(&builder->kernel, &builder->modules);
	frames_init(&builder->frames, &builder->modules, &builder->kernel,
		    embedded_read(recording));
	builder->tasks = tasks_new(&builder->modules);
}

void sample_builder_release(struct sample_builder *builder)
{
	tasks_free(builder->tasks);
	stack_builder_release(&builder->stack_builder);
	frames_release(&builder->frames);
	kernel_maps_release(&builder->kernel);
	modules_release(&builder->modules);
	event_names_release(&builder->names);
	field_labels_release(&builder->field_labels);
	memory_labels_release(&builder->memory_labels);
	buffer_release(&builder->labels);
	vec_release(&builder->events);
}

void sample_builder_map(struct sample_builder *builder, const struct map_record *map)
{
	if (map->mode == MODE_GUEST_KERNEL || map->mode == MODE_GUEST_USER)
		return;
	/* The first recorders gave their made-up maps no mode. */
	if (map->mode == MODE_KERNEL ||
	    (map->mode == MODE_UNKNOWN && !strncmp(map->path, KERNEL_NAME, strlen(KERNEL_NAME)))) {
		kernel_maps_add(&builder->kernel, map);
		return;
	}
	if (!strcmp(map->path, "[vectors]") || !strcmp(map->path, "[sigpage]"))
		builder->arm_maps = true;
	tasks_map(builder->tasks, map, memory_labels_want_data(&builder->memory_labels));
}

bool sample_builder_cgroup(struct sample_builder *builder, const struct record *record)
{
	struct cgroup_record cgroup;
	if (!record_parse_cgroup(record, &cgroup))
		return false;
	memory_labels_name_cgroup(&builder->memory_labels, &cgroup);
	return true;
}

event_id sample_builder_event(struct sample_builder *builder, uint32_t event)
{
	struct event_state *state = vec_at(&builder->events, event);
	if (likely(state->id))
		return state->id;
	struct dictionary *dict = builder->modules.dict;
	const struct attr *attr = &builder->recording->events.list.items[event].attr;
	struct event entry = {
		.name = dictionary_add_string(
			dict, event_names_get(&builder->names, builder->recording, event)),
		.unit = dictionary_add_string(dict, attr_is_clock(attr) ? "nanoseconds" : NULL),
		.branch_filter = attr->sample_type & FIELD_BRANCH_STACK ? attr->branch_filter : 0,
	};
	return state->id = dictionary_add_event(dict, &entry);
}

/* NULL unless it is a tracepoint with raw bytes. */
static struct traced_event *traced_event(struct sample_builder *builder, uint32_t event)
{
	const struct attr *attr = &builder->recording->events.list.items[event].attr;
	if (likely(attr->type != EVENT_TRACEPOINT) || !(attr->sample_type & FIELD_RAW))
		return NULL;
	return field_labels_event(&builder->field_labels, event,
				  event_names_get(&builder->names, builder->recording, event));
}

const struct trace_format *sample_builder_format(struct sample_builder *builder, uint32_t event)
{
	const struct traced_event *traced = traced_event(builder, event);
	return traced ? traced->format : NULL;
}

static enum arch machine_of(struct sample_builder *builder, struct event_state *state,
			    const struct attr *attr, enum regs_abi abi)
{
	if (likely(state->machine_known))
		return state->machine;
	const char *name = builder->recording->features.arch;
	if (!name)
		return arch_from_mask(attr->user_registers, abi, builder->arm_maps);
	state->machine_known = true;
	return state->machine = arch_from_name(name);
}

static void add_user_state(struct sample_builder *builder, struct event_state *state,
			   const struct attr *attr, const struct sample_fields *fields,
			   struct sample *sample)
{
	struct user_state *user = &sample->user;
	sample->has |= SAMPLE_HAS_USER_STATE;
	registers_load(user, builder->registers, machine_of(builder, state, attr, fields->abi),
		       attr->user_registers, fields);
	user->stack = fields->stack;
	user->stack_size = fields->stack_size;
	user->stack_limit = attr->sample_type & FIELD_STACK_USER ? attr->stack_size : 0;
	if (user->stack_limit < user->stack_size)
		user->stack_limit = user->stack_size;
}

/* During an exec, the user frame of a chain is still in the old program. */
static struct space *space_of(struct process *process, const struct sample_fields *fields)
{
	if (likely(!space_exists(&process->before_exec)))
		return &process->space;
	uint64_t pc = chain_user_pc(fields);
	if (fields->mode == MODE_USER || (pc && space_find(&process->space, pc))) {
		space_release(&process->before_exec);
		return &process->space;
	}
	return pc ? &process->before_exec : &process->space;
}

static void learn_fields(struct sample_builder *builder, struct event_state *state, uint64_t type)
{
	state->fields_known = true;
	state->labelled_fields = memory_labels_fields(&builder->memory_labels, type);
	state->has = (type & FIELD_ADDR ? SAMPLE_HAS_ADDRESS : 0) |
		     (type & (FIELD_WEIGHT | FIELD_WEIGHT_STRUCT) ? SAMPLE_HAS_WEIGHT : 0) |
		     (type & FIELD_DATA_SRC ? SAMPLE_HAS_DATA_SOURCE : 0);
}

void sample_builder_fill(struct sample_builder *builder, uint32_t event,
			 const struct sample_fields *fields, const struct deferred_record *deferred,
			 struct sample *sample)
{
	const struct attr *attr = &builder->recording->events.list.items[event].attr;
	struct event_state *state = vec_at(&builder->events, event);
	struct thread *thread = tasks_find(builder->tasks, fields->pid, fields->tid);
	frames_trim(&builder->frames);
	if (unlikely(!state->fields_known))
		learn_fields(builder, state, attr->sample_type);

	/* Field by field: clearing the whole structure first is measurably slower. */
	sample->time = fields->time;
	sample->count = 1;
	sample->cpu = fields->cpu;
	sample->pid = fields->pid;
	sample->tid = fields->tid;
	sample->comm = thread->comm;
	sample->stack_needed = 0;
	sample->branches = NULL;
	sample->branch_count = 0;
	sample->has = state->has;
	sample->address = fields->address;
	sample->weight = fields->weight;
	sample->data_source = fields->data_source;
	sample->user = (struct user_state){ 0 };
	sample->raw = fields->raw_size ? fields->raw : NULL;
	sample->raw_size = fields->raw_size;
	builder->labels.size = 0;
	struct traced_event *traced = fields->raw_size ? traced_event(builder, event) : NULL;
	sample->raw_format = traced ? traced->text : 0;
	if (traced)
		field_labels_add(&builder->field_labels, traced, fields, &builder->labels);
	if (unlikely(state->labelled_fields))
		memory_labels_add(&builder->memory_labels, state->labelled_fields, fields,
				  thread->process, &builder->labels, sample);
	sample->labels = labels_in(&builder->labels);
	struct space *space = space_of(thread->process, fields);
	if (fields->abi && !builder->no_callers) {
		add_user_state(builder, state, attr, fields, sample);
		sample->user.space = *space_whole(space);
	}

	struct stack_input in = {
		.fields = fields,
		.attr = attr,
		.deepest = &state->deepest,
		.branch_depth = builder->recording->features.branch_depth,
		.by_frame_pointers = !builder->recording->features.by_simpleperf,
		.no_callers = builder->no_callers,
		.space = space,
		.deferred = deferred,
	};
	stack_builder_fill(&builder->stack_builder, &in, sample);
}
