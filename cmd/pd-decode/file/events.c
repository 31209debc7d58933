#include "cmd/pd-decode/file/events.h"

#define CLOCK_ID_MONOTONIC 1

enum attr_flag {
	FLAG_INHERIT = 1,
	FLAG_EXCLUDE_USER = 4,
	FLAG_EXCLUDE_KERNEL = 5,
	FLAG_EXCLUDE_HYPERVISOR = 6,
	FLAG_FREQUENCY = 10,
	FLAG_PRECISE = 15,
	FLAG_SAMPLE_ID_ALL = 18,
	FLAG_EXCLUDE_HOST = 19,
	FLAG_USE_CLOCK_ID = 25,
	FLAG_SWITCH_RECORDS = 26,
};

static void parse_flags(uint64_t flags, bool big_endian, struct attr *out)
{
	out->inherit = bit_field(flags, FLAG_INHERIT, 1, big_endian);
	out->exclude_user = bit_field(flags, FLAG_EXCLUDE_USER, 1, big_endian);
	out->exclude_kernel = bit_field(flags, FLAG_EXCLUDE_KERNEL, 1, big_endian);
	out->exclude_hypervisor = bit_field(flags, FLAG_EXCLUDE_HYPERVISOR, 1, big_endian);
	out->frequency = bit_field(flags, FLAG_FREQUENCY, 1, big_endian);
	out->precise = bit_field(flags, FLAG_PRECISE, 2, big_endian);
	out->sample_id_all = bit_field(flags, FLAG_SAMPLE_ID_ALL, 1, big_endian);
	out->exclude_host = bit_field(flags, FLAG_EXCLUDE_HOST, 1, big_endian);
	out->switch_records = bit_field(flags, FLAG_SWITCH_RECORDS, 1, big_endian);
}

bool attr_parse(struct cursor *in, struct attr *out)
{
	struct cursor fields = *in;
	*out = (struct attr){ .type = cursor_u32(&fields) };
	out->size = cursor_u32(&fields);
	if (!out->size)
		out->size = ATTR_SIZE_LEAST;
	if (out->size < ATTR_SIZE_LEAST || !cursor_take(in, out->size))
		return false;

	/* The fields that an older attribute lacks read as zero. */
	fields.left = out->size - 2 * sizeof(uint32_t);
	out->config = cursor_u64(&fields);
	out->period = cursor_u64(&fields);
	out->sample_type = cursor_u64(&fields);
	out->read_format = cursor_u64(&fields);
	uint64_t flags = cursor_u64(&fields);
	parse_flags(flags, in->big_endian, out);
	cursor_u32(&fields); /* wakeup_events */
	out->breakpoint_type = cursor_u32(&fields);
	out->breakpoint_address = cursor_u64(&fields);
	cursor_u64(&fields); /* config2 */
	out->branch_filter = cursor_u64(&fields);
	out->user_registers = cursor_u64(&fields);
	out->stack_size = cursor_u32(&fields);
	out->monotonic_clock = cursor_u32(&fields) == CLOCK_ID_MONOTONIC &&
			       bit_field(flags, FLAG_USE_CLOCK_ID, 1, in->big_endian);
	out->interrupt_registers = cursor_u64(&fields);
	cursor_u32(&fields); /* aux_watermark */
	out->max_stack = cursor_u16(&fields);
	return true;
}

bool attr_is_clock(const struct attr *attr)
{
	return attr->type == EVENT_SOFTWARE &&
	       (attr->config == SOFTWARE_CPU_CLOCK || attr->config == SOFTWARE_TASK_CLOCK);
}

static uint8_t position(uint64_t sample_type, uint64_t field, uint64_t fields_before)
{
	return sample_type & field ? 1 + __builtin_popcountll(sample_type & fields_before) : 0;
}

static void locate_fields(struct recorded_event *event)
{
	const uint64_t type = event->attr.sample_type;
	const uint64_t before_time = FIELD_IDENTIFIER | FIELD_IP | FIELD_TID;
	const uint64_t after_id = FIELD_STREAM_ID | FIELD_CPU | FIELD_IDENTIFIER;
	const bool identifier = type & FIELD_IDENTIFIER;

	event->sample_id_at =
		identifier ? 1 : position(type, FIELD_ID, before_time | FIELD_TIME | FIELD_ADDR);
	/* Where maps and names have no time, only the order of the file relates samples to them. */
	if (!event->attr.sample_id_all)
		return;
	event->sample_time_at = position(type, FIELD_TIME, before_time);
	event->sample_cpu_at =
		position(type, FIELD_CPU,
			 before_time | FIELD_TIME | FIELD_ADDR | FIELD_ID | FIELD_STREAM_ID);
	event->trailer_cpu_at = position(type, FIELD_CPU, FIELD_IDENTIFIER);
	event->trailer_id_at = identifier ? 1 : position(type, FIELD_ID, after_id);
	event->trailer_time_at = position(type, FIELD_TIME, after_id | FIELD_ID);
	event->trailer_tid_at = position(type, FIELD_TID, after_id | FIELD_ID | FIELD_TIME);
}

bool events_add(struct events *events, const struct attr *attr, struct error *err)
{
	if (events->list.count == EVENTS_MOST)
		return fail(err, "it has more than %d events, which is the limit", EVENTS_MOST);
	struct recorded_event event = { .attr = *attr };
	locate_fields(&event);
	vec_push(&events->list, event);
	if (!pairmap_get(&events->by_config, attr->type, attr->config))
		pairmap_put(&events->by_config, attr->type, attr->config, events->list.count);
	if (attr->branch_filter & FILTER_COUNTERS)
		events->branch_counters = true;
	if (attr->sample_type & FIELD_STACK_USER && attr->stack_size > events->stack_size_most)
		events->stack_size_most =
			attr->stack_size < UINT16_MAX ? attr->stack_size : UINT16_MAX;
	return true;
}

bool events_add_id(struct events *events, uint32_t event, uint64_t id, struct error *err)
{
	if (events->by_id.count == EVENT_IDS_MOST)
		return fail(err, "it has more than %zu event ids, which is the limit",
			    EVENT_IDS_MOST);
	pairmap_put(&events->by_id, id, 0, (uint64_t)event + 1);
	events->list.items[event].id_count++;
	return true;
}

void events_release(struct events *events)
{
	vec_each(&events->list, event)
		free(event->name);
	vec_release(&events->list);
	pairmap_release(&events->by_id);
	pairmap_release(&events->by_config);
}

void events_set_name(struct events *events, uint32_t event, const char *name, size_t size)
{
	if (event >= events->list.count || !size || !*name)
		return;
	free(events->list.items[event].name);
	events->list.items[event].name = xstrndup(name, size);
}

void events_suggest_name(struct events *events, uint32_t type, uint64_t config, const char *name,
			 size_t size)
{
	uint32_t event = pairmap_get(&events->by_config, type, config) - 1;
	if (event != NO_EVENT && !events->list.items[event].name)
		events_set_name(events, event, name, size);
}

/* The word at one of the positions in struct recorded_event, or NULL. */
static inline const uint8_t *field_at(const struct record *record, size_t at)
{
	if (!at || at >= record->size / sizeof(uint64_t))
		return NULL;
	size_t distance = at * sizeof(uint64_t);
	return record->bytes + (record->type == RECORD_SAMPLE ? distance : record->size - distance);
}

static inline uint64_t word_or_zero(const struct record *record, size_t at)
{
	const uint8_t *field = field_at(record, at);
	return field ? word_at(field, 0, record->big_endian) : 0;
}

bool events_are_distinct(const struct events *events)
{
	const struct recorded_event *first = events->list.items;
	return first->attr.sample_type & FIELD_READ || (first->sample_id_at && events->by_id.count);
}

struct record_place events_place(const struct events *events, const struct record *record)
{
	if (unlikely(!events->list.count))
		return (struct record_place){ .event = NO_EVENT };
	const bool sample = record->type == RECORD_SAMPLE;
	const struct recorded_event *event = events->list.items;
	struct record_place place = { 0 };
	if (events->list.count > 1 && events->by_id.count) {
		/* Records that the recorder made up have id 0. */
		uint64_t id =
			word_or_zero(record, sample ? event->sample_id_at : event->trailer_id_at);
		place.event = id ? events_find_id(events, id) : 0;
		if (place.event != NO_EVENT)
			event += place.event;
		else if (sample)
			return place;
		else
			place.event = 0;
	}
	place.time = word_or_zero(record, sample ? event->sample_time_at : event->trailer_time_at);
	if (place.time == UINT64_MAX)
		place.time = 0;
	return place;
}

/* The first or second 32 bits of such a word, or all ones. */
static inline uint32_t half_at(const struct record *record, size_t at, size_t half)
{
	const uint8_t *field = field_at(record, at);
	if (!field)
		return UINT32_MAX;
	struct cursor in = cursor_in_order(field + half * sizeof(uint32_t), sizeof(uint32_t),
					   record->big_endian);
	return cursor_u32(&in);
}

struct thread_ids events_trailer_ids(const struct events *events, uint32_t event,
				     const struct record *record)
{
	const size_t at = event == NO_EVENT ? 0 : events->list.items[event].trailer_tid_at;
	return (struct thread_ids){ half_at(record, at, 0), half_at(record, at, 1) };
}

uint32_t events_record_cpu(const struct events *events, uint32_t event, const struct record *record)
{
	if (event == NO_EVENT)
		return UINT32_MAX;
	const struct recorded_event *own = &events->list.items[event];
	return half_at(record,
		       record->type == RECORD_SAMPLE ? own->sample_cpu_at : own->trailer_cpu_at, 0);
}
