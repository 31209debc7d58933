#include "cmd/pd-decode/file/queue.h"

void queue_add(struct queue *queue, const struct record *record, uint64_t time, uint16_t event,
	       uint16_t part)
{
	struct queued entry = { .time = time,
				.offset = record->offset,
				.bytes = record->bytes,
				.event = event,
				.part = part,
				.size = record->size };
	if (record->piece) {
		piece_hold(record->piece);
		*vec_at(&queue->pieces, record->piece->number) = record->piece;
		entry.home = QUEUED_IN_PIECE + record->piece->number;
	} else if (!record->mapped) {
		entry.bytes = xmemdup(record->bytes, record->size);
		entry.home = QUEUED_IN_COPY;
	}
	if (entry.home != QUEUED_IN_FILE)
		queue->kept_size += record->size;
	vec_push(&queue->entries, entry);
}

void queue_discard_taken(struct queue *queue)
{
	for (; queue->kept_size && queue->discarded < queue->head; queue->discarded++) {
		const struct queued *entry = &queue->entries.items[queue->discarded];
		if (entry->home == QUEUED_IN_FILE)
			continue;
		if (entry->home == QUEUED_IN_COPY)
			free((void *)entry->bytes);
		else
			piece_drop(queue->pieces.items[entry->home - QUEUED_IN_PIECE]);
		queue->kept_size -= entry->size;
	}
	queue->discarded = queue->head;
}

static size_t run_end(const struct queued *entries, size_t start, size_t count)
{
	size_t end = start + (start < count);
	while (end < count && entries[end - 1].time <= entries[end].time)
		end++;
	return end;
}

static void merge(const struct queued *from, size_t start, size_t middle, size_t end,
		  struct queued *to)
{
	size_t left = start, right = middle;
	to += start;
	while (left < middle && right < end) {
		bool take_right = from[right].time < from[left].time;
		*to++ = from[take_right ? right : left];
		right += take_right;
		left += !take_right;
	}
	memcpy(to, from + left, (middle - left) * sizeof(*to));
	memcpy(to + (middle - left), from + right, (end - right) * sizeof(*to));
}

/* Each processor's records arrive in order, so merging the runs as they lie takes few passes. */
static void sort_by_time(struct queue *queue)
{
	const size_t count = queue->entries.count;
	for (size_t runs = run_end(queue->entries.items, 0, count) < count ? 2 : 1; runs > 1;) {
		vec_reserve(&queue->spare, count);
		const struct queued_list from = queue->entries;
		runs = 0;
		for (size_t start = 0, end; start < count; start = end, runs++) {
			size_t middle = run_end(from.items, start, count);
			end = run_end(from.items, middle, count);
			merge(from.items, start, middle, end, queue->spare.items);
		}
		queue->entries = queue->spare;
		queue->entries.count = count;
		queue->spare = from;
	}
}

static void tidy(struct queue *queue)
{
	queue_discard_taken(queue);
	queue->entries.count -= queue->head;
	if (queue->head)
		memmove(queue->entries.items, queue->entries.items + queue->head,
			queue->entries.count * sizeof(struct queued));
	queue->head = queue->ready = queue->discarded = 0;
	sort_by_time(queue);
}

void queue_make_ready(struct queue *queue, uint64_t time)
{
	tidy(queue);
	while (queue->ready < queue->entries.count &&
	       queue->entries.items[queue->ready].time <= time)
		queue->ready++;
}

void queue_make_half_ready(struct queue *queue)
{
	tidy(queue);
	queue->ready = queue->entries.count / 2;
}

void queue_release(struct queue *queue)
{
	queue->head = queue->entries.count;
	queue_discard_taken(queue);
	vec_release(&queue->entries);
	vec_release(&queue->spare);
	vec_release(&queue->pieces);
}
