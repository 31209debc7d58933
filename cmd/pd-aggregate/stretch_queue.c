#include "cmd/pd-aggregate/stretch_queue.h"

#include "cmd/pd-aggregate/call_tree.h"

/* A batch may have this many stretches, and more if it would otherwise take too many sweeps. */
#define USUAL_BATCH ((size_t)1 << 20)
#define MOST_BATCHES 16

struct queued_row {
	row_id row;
	uint64_t event_period;
	size_t stretch_count, stump_count;
	struct stretch *next; /* where its next stretch goes, while its batch is gathered */
};

struct stretch_queue {
	struct call_paths *paths;
	const struct pruner *pruner;
	VEC(struct queued_row) rows;
	VEC(uint32_t) rank_of_row; /* in `rows`, from 1; or 0 */
	size_t next_row, batch_end; /* in `rows` */
	size_t batch_limit;
	VEC(row_id) row_of_extra; /* of the paths that were added for stumps */
	VEC(struct stretch) batch; /* its count is how many have been given out */
};

struct stretch_queue *stretch_queue_new(struct call_paths *paths, const struct pruner *pruner)
{
	const struct stretch_queue queue = { .paths = paths, .pruner = pruner };
	return xmemdup(&queue, sizeof(queue));
}

void stretch_queue_free(struct stretch_queue *queue)
{
	if (!queue)
		return;
	vec_release(&queue->rows);
	vec_release(&queue->rank_of_row);
	vec_release(&queue->row_of_extra);
	vec_release(&queue->batch);
	free(queue);
}

void stretch_queue_add(struct stretch_queue *queue, row_id row, size_t stretch_count,
		       uint64_t event_period)
{
	vec_push(&queue->rows, (struct queued_row){ row, event_period, stretch_count, 0, NULL });
	*vec_at(&queue->rank_of_row, row) = queue->rows.count;
}

/* NULL unless the row is in the batch. */
static inline struct queued_row *row_in_batch(const struct stretch_queue *queue, row_id row)
{
	const size_t rank = row < queue->rank_of_row.count ? queue->rank_of_row.items[row] : 0;
	return rank > queue->next_row && rank <= queue->batch_end ? &queue->rows.items[rank - 1]
								  : NULL;
}

/* By place: whether a row of the batch has stretches there. The caller frees it. */
static bool *places_of_batch(const struct stretch_queue *queue)
{
	const struct rows *rows = queue->paths->steps.rows;
	bool *wanted = xcalloc(rows_place_count(rows), sizeof(*wanted));
	for (size_t i = queue->next_row; i < queue->batch_end; i++)
		if (queue->rows.items[i].stretch_count)
			wanted[rows_place_of(rows, queue->rows.items[i].row)] = true;
	return wanted;
}

static bool is_light(const struct stretch_queue *queue, const struct queued_row *row,
		     const struct stump *stump)
{
	return !reaches_percent(stump->cost.period, row->event_period,
				queue->paths->steps.plan->graph.threshold);
}

/* Takes all rows as one batch, and counts their stretches anew. */
static void prune(struct stretch_queue *queue)
{
	queue->batch_end = queue->rows.count;
	vec_each(&queue->rows, row)
		row->stretch_count = 0;
	vec_each(&queue->pruner->stumps, stump) {
		struct queued_row *row = row_in_batch(queue, stump->key.row);
		if (row && is_light(queue, row, stump)) {
			call_paths_add_extra(queue->paths, stump->start, stump_length(stump),
					     stump->cost);
			vec_push(&queue->row_of_extra, row->row);
			row->stump_count++;
		} else if (row) {
			row->stretch_count += stump->stretch_count;
		}
	}
	queue->batch_end = 0;
}

static size_t size_of(const struct queued_row *row)
{
	return row->stretch_count + row->stump_count;
}

static void plan_batches(struct stretch_queue *queue)
{
	if (queue->pruner->stumps.count)
		prune(queue);
	size_t size = 0;
	vec_each(&queue->rows, row)
		size += size_of(row);
	queue->batch_limit = size / MOST_BATCHES > USUAL_BATCH ? size / MOST_BATCHES : USUAL_BATCH;
}

static void keep_heavy_part(const struct stretch_queue *queue, struct queued_row *row,
			    struct stretch stretch)
{
	for (struct stretch taken; stretch.path_count;)
		if (!is_light(queue, row, pruner_take(queue->pruner, row->row, &stretch, &taken)))
			*row->next++ = taken;
}

static void keep_stretches(void *context, const struct row_stretch *found, size_t count)
{
	const struct stretch_queue *queue = context;
	for (size_t i = 0; i < count; i++) {
		struct queued_row *row = row_in_batch(queue, found[i].row);
		if (row && queue->pruner->stumps.count)
			keep_heavy_part(queue, row, found[i].stretch);
		else if (row)
			*row->next++ = found[i].stretch;
	}
}

static void keep_stumps(const struct stretch_queue *queue)
{
	for (uint32_t i = 0; i < queue->row_of_extra.count; i++) {
		struct queued_row *row = row_in_batch(queue, queue->row_of_extra.items[i]);
		if (row)
			*row->next++ = (struct stretch){ queue->paths->count + i, 1, 0 };
	}
}

static void gather_batch(struct stretch_queue *queue)
{
	struct queued_row *rows = queue->rows.items;
	size_t size = size_of(&rows[queue->batch_end++]);
	while (queue->batch_end < queue->rows.count &&
	       size + size_of(&rows[queue->batch_end]) <= queue->batch_limit)
		size += size_of(&rows[queue->batch_end++]);
	queue->batch.count = 0;
	vec_reserve(&queue->batch, size);
	struct stretch *next = queue->batch.items;
	for (size_t i = queue->next_row; i < queue->batch_end; i++) {
		rows[i].next = next;
		next += size_of(&rows[i]);
	}
	AUTO_FREE bool *wanted = places_of_batch(queue);
	sweep_paths(queue->paths, wanted, keep_stretches, queue);
	keep_stumps(queue);
}

struct stretches stretch_queue_next(struct stretch_queue *queue)
{
	if (!queue->next_row)
		plan_batches(queue);
	if (queue->next_row == queue->batch_end)
		gather_batch(queue);
	const struct stretches stretches = { queue->batch.items + queue->batch.count,
					     size_of(&queue->rows.items[queue->next_row++]) };
	queue->batch.count += stretches.count;
	return stretches;
}
