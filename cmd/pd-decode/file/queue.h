/* Records that wait for their turn. It copies those that are neither in a mapped file nor in a
 * piece that it can hold. All pieces must be of one pool. A zeroed queue is empty. */
#ifndef PD_DECODE_QUEUE_H
#define PD_DECODE_QUEUE_H
#include "cmd/pd-decode/file/piece.h"
#include "cmd/pd-decode/file/record.h"

/* Where a record's bytes are. */
enum queued_home {
	QUEUED_IN_FILE,
	QUEUED_IN_COPY,
	QUEUED_IN_PIECE, /* plus the piece's number */
};

struct queued {
	uint64_t time, offset;
	const uint8_t *bytes;
	uint16_t event, part, size;
	uint16_t home; /* enum queued_home */
};

struct queued_list {
	struct queued *items;
	size_t count, capacity;
};

struct queue {
	/* Those before `head` have been taken, and those from there to `ready` are in order. */
	struct queued_list entries;
	size_t head, ready;
	size_t kept_size; /* of the records that are not in a mapped file */
	/* Private. */
	struct queued_list spare;
	VEC(struct piece *) pieces; /* by number */
	size_t discarded;
};

void queue_add(struct queue *queue, const struct record *record, uint64_t time, uint16_t event,
	       uint16_t part);
/* Makes ready those no later than `time`. Equal times keep the order in which they were added.
 * Every record that was ready must have been taken. */
void queue_make_ready(struct queue *queue, uint64_t time);
/* The same for the older half, whatever their times. */
void queue_make_half_ready(struct queue *queue);
/* Lets go of the bytes of the records that have been taken. */
void queue_discard_taken(struct queue *queue);
void queue_release(struct queue *queue);

static inline size_t queue_length(const struct queue *queue)
{
	return queue->entries.count - queue->head;
}

/* Roughly, with the room needed to grow and to sort. */
static inline size_t queue_memory(const struct queue *queue)
{
	return queue->kept_size + 4 * sizeof(struct queued) * queue_length(queue);
}

#endif
