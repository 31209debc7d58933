#include "cmd/pd-decode/file/time_bounds.h"

#include "cmd/pd-decode/file/record_reader.h"

#define BLOCK_SIZE ((size_t)64 << 10)

/* A record without a time acts at once, so if it matters to samples, all must wait for it. */
static uint64_t time_needed(const struct record *record, const struct events *events)
{
	uint32_t type = record->type;
	if (type >= RECORD_KERNEL_END)
		return UINT64_MAX;
	uint64_t time = events_place(events, record).time;
	bool matters = type == RECORD_MMAP || type == RECORD_MMAP2 || type == RECORD_COMM ||
		       type == RECORD_FORK || type == RECORD_KSYMBOL;
	return time || matters ? time : UINT64_MAX;
}

void time_bounds_scan(struct time_bounds *bounds, const struct part *part,
		      const struct events *events)
{
	AUTO(record_reader) *reader = record_reader_new(part, events, NULL);
	struct time_bound block = { .time = UINT64_MAX };
	struct record record;
	for (uint64_t count = 1, size = 0; record_reader_next(reader, &record); count++) {
		uint64_t time = time_needed(&record, events);
		if (time < block.time)
			block.time = time;
		size += record.size;
		if (size >= BLOCK_SIZE) {
			vec_push(&bounds->list, block);
			block = (struct time_bound){ .records = count, .time = UINT64_MAX };
			size = 0;
		}
	}
	vec_push(&bounds->list, block);

	for (struct time_bound *at = bounds->list.items + bounds->list.count - 1;
	     at > bounds->list.items; at--)
		if (at[0].time < at[-1].time)
			at[-1].time = at[0].time;
}
