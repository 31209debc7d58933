#include "cmd/pd-decode/file/timeline.h"

#include "cmd/pd-decode/file/queue.h"
#include "cmd/pd-decode/file/record_reader.h"
#include "cmd/pd-decode/file/time_bounds.h"

/* With this much waiting and no round marker yet, there are probably none. */
#define SURVEY_AFTER ((size_t)64 << 20)
#define POSTPONE_MEMORY_MOST ((size_t)24 << 20)
#define POSTPONE_NANOSECONDS 1000000000
#define PREFETCH_AHEAD 4
#define PREFETCH_BYTES 1024
#define CACHE_LINE 64

/* The reading of one part. */
struct lane {
	struct record_reader *reader;
	uint64_t count;
	bool ended;
	struct time_bounds bounds;
	size_t bound_at;
};

struct timeline {
	struct recording *recording;
	struct lane *lanes, *lane;
	size_t lane_count;
	struct queue queue;
	struct losses *losses; /* or NULL */
	bool surveyed, saw_round, ended;

	uint64_t latest, latest_at_marker;
	uint64_t marker_offset, safe_offset; /* every record before the second is safe to give */
	uint64_t safe_time;
	bool safe_time_moved;
	size_t left_waiting; /* after the last sort */

	bool can_postpone, postponed;
	bool has_early_twin;
	struct timed_record early_twin;
	uint64_t forced_time, misplaced;
};

static uint64_t lane_bound(const struct lane *lane)
{
	return lane->ended ? UINT64_MAX : lane->bounds.list.items[lane->bound_at].time;
}

/* Turns to the part that holds the others back. */
static void choose_lane(struct timeline *timeline)
{
	struct lane *lowest = NULL;
	for (struct lane *lane = timeline->lanes; lane < timeline->lanes + timeline->lane_count;
	     lane++)
		if (!lane->ended && (!lowest || lane_bound(lane) < lane_bound(lowest)))
			lowest = lane;
	timeline->ended = !lowest;
	if (!lowest)
		return;
	timeline->lane = lowest;
	timeline->safe_time = lane_bound(lowest);
	/* Sorting is worth its cost only once as much has come as was left over. */
	timeline->safe_time_moved = queue_length(&timeline->queue) / 2 >= timeline->left_waiting;
}

static void survey(struct timeline *timeline)
{
	const struct recording *recording = timeline->recording;
	for (size_t i = 0; i < timeline->lane_count; i++)
		time_bounds_scan(&timeline->lanes[i].bounds, &recording->parts.items[i],
				 &recording->events);
	timeline->surveyed = true;
	choose_lane(timeline);
}

/* Between records, so that none is in a window that the survey moves. */
static void follow_bounds(struct timeline *timeline)
{
	struct lane *lane = timeline->lane;
	if (!timeline->surveyed) {
		if (timeline->lane_count > 1 ||
		    (queue_memory(&timeline->queue) > SURVEY_AFTER &&
		     timeline->recording->parts.items->file->size != SIZE_UNKNOWN))
			survey(timeline);
		return;
	}
	size_t before = lane->bound_at;
	while (lane->bound_at + 1 < lane->bounds.list.count &&
	       lane->bounds.list.items[lane->bound_at + 1].records <= lane->count)
		lane->bound_at++;
	if (lane->bound_at != before)
		choose_lane(timeline);
}

struct timeline *timeline_new(struct recording *recording)
{
	struct timeline *timeline = xcalloc(1, sizeof(*timeline));
	timeline->recording = recording;
	timeline->lane_count = recording->parts.count;
	timeline->lane = timeline->lanes = xcalloc(timeline->lane_count, sizeof(struct lane));
	for (size_t i = 0; i < timeline->lane_count; i++)
		timeline->lanes[i].reader = record_reader_new(
			&recording->parts.items[i], &recording->events, &recording->damage);
	return timeline;
}

void timeline_free(struct timeline *timeline)
{
	if (!timeline)
		return;
	queue_release(&timeline->queue); /* first, since it holds the readers' pieces */
	for (size_t i = 0; i < timeline->lane_count; i++) {
		record_reader_free(timeline->lanes[i].reader);
		vec_release(&timeline->lanes[i].bounds.list);
	}
	free(timeline->lanes);
	free(timeline);
}

void timeline_watch_losses(struct timeline *timeline, struct losses *losses)
{
	timeline->losses = losses;
}

static void end_round(struct timeline *timeline, const struct record *marker)
{
	if (timeline->surveyed)
		return;
	timeline->saw_round = timeline->safe_time_moved = true;
	timeline->safe_time = timeline->latest_at_marker;
	timeline->latest_at_marker = timeline->latest;
	timeline->safe_offset = timeline->marker_offset;
	timeline->marker_offset = marker->offset;
}

static void end_lane(struct timeline *timeline)
{
	if (timeline->losses)
		losses_end(timeline->losses, timeline->recording, timeline->safe_time);
	timeline->lane->ended = true;
	choose_lane(timeline);
}

/* Reads one record. True if it is to be given now. */
static inline bool read_record(struct timeline *timeline, struct timed_record *out)
{
	if (!timeline->saw_round)
		follow_bounds(timeline);
	struct lane *lane = timeline->lane;
	struct record *record = &out->record;
	if (unlikely(!record_reader_next(lane->reader, record))) {
		end_lane(timeline);
		return false;
	}
	lane->count++;
	size_t part = lane - timeline->lanes;
	struct record_place place = { .event = NO_EVENT };
	if (likely(record->type < RECORD_KERNEL_END))
		place = events_place(&timeline->recording->events, record);
	else if (record->type == RECORD_FINISHED_ROUND)
		end_round(timeline, record);
	if (likely(place.time)) {
		queue_add(&timeline->queue, record, place.time, place.event, part);
		if (unlikely(timeline->losses))
			losses_notice(timeline->losses, timeline->recording, record, place,
				      timeline->safe_time);
		if (place.time > timeline->latest)
			timeline->latest = place.time;
		timeline->misplaced += place.time < timeline->forced_time;
		if (likely(record->type != RECORD_CALLCHAIN_DEFERRED))
			return false;
	}

	out->part = &timeline->recording->parts.items[part];
	out->time = place.time;
	out->event = place.event;
	out->early = false;
	if (record->type == RECORD_CALLCHAIN_DEFERRED) {
		timeline->has_early_twin = !place.time;
		timeline->early_twin = *out;
		timeline->postponed = false;
		out->early = true;
	}
	return true;
}

/* A record has left the cache by its turn. Its fields lie at its two ends, around the stack bytes.
 * Unless this is inlined first, gcc drops it as having no effect. */
__attribute__((always_inline)) static inline void prefetch(const struct queued *entry)
{
	for (size_t at = 0; at < entry->size && at < PREFETCH_BYTES; at += CACHE_LINE)
		__builtin_prefetch(entry->bytes + at);
	__builtin_prefetch(entry->bytes + entry->size - 1);
}

static inline void take_ready(struct timeline *timeline, struct timed_record *out)
{
	struct queue *queue = &timeline->queue;
	const struct queued *entry = &queue->entries.items[queue->head++];
	if (queue_length(queue) >= PREFETCH_AHEAD)
		prefetch(entry + PREFETCH_AHEAD);
	out->part = &timeline->recording->parts.items[entry->part];
	out->record = record_at(entry->bytes, out->part->big_endian);
	out->record.offset = entry->offset;
	out->record.mapped = entry->home == QUEUED_IN_FILE;
	out->time = entry->time;
	out->event = entry->event;
	out->early = false;
	if (out->record.mapped)
		data_file_touch(out->part->file, entry->offset, out->record.size);
	if (unlikely(queue->head == queue->ready))
		out->part->file->needed_from = timeline->safe_offset;
	timeline->can_postpone = true;
}

static bool can_wait(const struct timeline *timeline)
{
	const struct queue *queue = &timeline->queue;
	return !timeline->ended && queue_memory(queue) < POSTPONE_MEMORY_MOST &&
	       timeline->latest - queue->entries.items[queue->head].time < POSTPONE_NANOSECONDS;
}

/* False if more must be read first. */
static inline bool make_ready(struct timeline *timeline)
{
	struct queue *queue = &timeline->queue;
	if (unlikely(timeline->ended || timeline->safe_time_moved)) {
		queue_make_ready(queue, timeline->ended ? UINT64_MAX : timeline->safe_time);
		timeline->safe_time_moved = false;
		timeline->left_waiting = queue->entries.count - queue->ready;
	} else if (unlikely(queue_memory(queue) > TIMELINE_MEMORY_MOST)) {
		queue_make_half_ready(queue);
		timeline->forced_time = queue->entries.items[queue->ready - 1].time;
	}
	return queue->head < queue->ready;
}

bool timeline_next(struct timeline *timeline, struct timed_record *out)
{
	struct queue *queue = &timeline->queue;
	timeline->can_postpone = false;
	if (unlikely(timeline->has_early_twin)) {
		timeline->has_early_twin = false;
		*out = timeline->early_twin;
		return true;
	}
	if (queue->kept_size)
		queue_discard_taken(queue);
	for (;;) {
		if (unlikely(timeline->postponed))
			timeline->postponed = can_wait(timeline);
		if (!timeline->postponed && (queue->head < queue->ready || make_ready(timeline))) {
			take_ready(timeline, out);
			return true;
		}
		if (timeline->ended)
			return false;
		if (read_record(timeline, out))
			return true;
	}
}

bool timeline_postpone(struct timeline *timeline)
{
	if (!timeline->can_postpone)
		return false;
	timeline->queue.head--;
	timeline->postponed = can_wait(timeline);
	timeline->queue.head += !timeline->postponed;
	return timeline->postponed;
}

uint64_t timeline_misplaced(const struct timeline *timeline)
{
	return timeline->misplaced;
}

void timeline_position(const struct timeline *timeline, uint64_t *done, uint64_t *total)
{
	*done = *total = 0;
	for (size_t i = 0; i < timeline->lane_count; i++) {
		uint64_t size = timeline->recording->parts.items[i].file->size;
		*done += record_reader_offset(timeline->lanes[i].reader);
		*total += size == SIZE_UNKNOWN ? 0 : size;
	}
}
