#include "cmd/pd-decode/timing/bpf_waits.h"

#include "common/sample/sample.h"

bool events_have_bpf_waits(const struct events *events)
{
	vec_each(&events->list, event)
		if (event_is_bpf_wait(event))
			return true;
	return false;
}

bool bpf_wait_unpack(const struct tasks *tasks, const struct attr *attr,
		     struct sample_fields *fields)
{
	if (fields->time >= FIRST_MADE_UP_TIME) {
		fields->time = NO_TIME;
		fields->cpu = NO_ID;
	}
	fields->mode = MODE_USER;
	if (!(attr->sample_type & FIELD_RAW))
		return true;
	struct cursor in = cursor_in_order(fields->raw, fields->raw_size, fields->big_endian);
	fields->pid = cursor_u32(&in);
	fields->tid = cursor_u32(&in);
	/* The two ids are written as one word, so their order depends on the writer. */
	if (!tasks_have(tasks, fields->pid, fields->tid) &&
	    tasks_have(tasks, fields->tid, fields->pid))
		SWAP(fields->pid, fields->tid);
	fields->period = cursor_u64(&in);
	const uint64_t depth = cursor_u64(&in);
	fields->chain = cursor_take_array(&in, depth, sizeof(uint64_t));
	if (in.overran)
		return false;
	fields->chain_size = depth;
	fields->ip = depth > 1 ? word_at(fields->chain, 1, fields->big_endian) : 0;
	fields->cgroup = cursor_u64(&in);
	fields->raw_size = 0;
	return true;
}
