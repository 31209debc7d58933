#include "cmd/pd-decode/samples/periods.h"

#define NANOSECONDS 1000000000

static uint64_t period_of(const struct attr *attr, const struct sample_fields *fields)
{
	if (likely(attr->sample_type & FIELD_PERIOD))
		return fields->period;
	if (!attr->frequency)
		return attr->period ? attr->period : 1;
	/* A rate gives a period only for a clock. Other samples can only be counted. */
	bool has_period = attr_is_clock(attr) && attr->period && attr->period <= NANOSECONDS;
	return has_period ? NANOSECONDS / attr->period : 1;
}

static uint64_t rise_of(struct periods *periods, uint64_t counter, uint64_t owner, uint64_t count)
{
	uint64_t last = pairmap_get(&periods->last_counts, counter, owner);
	pairmap_put(&periods->last_counts, counter, owner, count);
	/* A count that falls has started again, as for a new thread with an old id. */
	return count >= last ? count - last : count;
}

static bool take_readings(struct periods *periods, const struct events *events, uint32_t leader,
			  const struct sample_fields *fields)
{
	const struct attr *attr = &events->list.items[leader].attr;
	const bool has_ids = attr->read_format & READ_ID;
	/* Each thread counts for itself if the event is inherited, and each processor always. */
	uint64_t owner =
		(attr->inherit ? fields->tid : 0) | (has_ids ? 0 : (uint64_t)fields->cpu << 32);
	bool all_known = true;
	for (uint32_t i = 0; i < fields->reading_count; i++) {
		struct reading reading = fields_reading(fields, attr, i);
		bool by_id = has_ids && events->list.count > 1;
		uint32_t event = by_id ? events_find_id(events, reading.id) : leader + i;
		if (event >= events->list.count) {
			all_known = false;
			continue;
		}
		uint64_t rise =
			rise_of(periods, has_ids ? reading.id : event, owner, reading.value);
		if (rise)
			vec_push(&periods->list, (struct event_period){ event, rise });
	}
	return all_known;
}

bool periods_take(struct periods *periods, const struct events *events, uint32_t event,
		  const struct sample_fields *fields)
{
	const struct attr *attr = &events->list.items[event].attr;
	periods->list.count = 0;
	if (unlikely(attr->sample_type & FIELD_READ))
		return take_readings(periods, events, event, fields);
	vec_push(&periods->list, (struct event_period){ event, period_of(attr, fields) });
	return true;
}

void periods_release(struct periods *periods)
{
	vec_release(&periods->list);
	pairmap_release(&periods->last_counts);
}
