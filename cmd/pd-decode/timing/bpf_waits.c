#include "cmd/pd-decode/timing/bpf_waits.h"

#include "common/sample/sample.h"

#define MADE_UP_TIMES 0xffffffff00000000

bool bpf_wait_unpack(const struct tasks *tasks, const struct attr *attr,
		     struct sample_fields *fields)
{
	if (fields->time >= MADE_UP_TIMES) {
		fields->time = NO_TIME;
		fields->cpu = NO_ID;
	}
	fields->mode = MODE_USER;
	if (!(attr->sample_type & FIELD_RAW))
		return true;
	struct cursor in = cursor_in_order(fields->raw, fields->raw_size, fields->big_endian);
	fields->pid = cursor_u32(&in);
	fields->tid = cursor_u32(&in);
	(void)tasks;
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
