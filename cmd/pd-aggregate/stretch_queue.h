/* Gives the stretches that the trees of some rows are made of, row after row. All rows together may
 * have one for every step of every path, so only those of a batch of rows are held at a time. */
#ifndef PD_STRETCH_QUEUE_H
#define PD_STRETCH_QUEUE_H
#include "cmd/pd-aggregate/pruner.h"

struct stretch_queue;

/* Borrows both. The pruner has had all stretches. Its light stumps will join the paths. */
struct stretch_queue *stretch_queue_new(struct call_paths *paths, const struct pruner *pruner);
void stretch_queue_free(struct stretch_queue *queue);
DEFINE_AUTO(stretch_queue)

/* Add all the rows first, each once, with the number of stretches that a sweep finds for it. */
void stretch_queue_add(struct stretch_queue *queue, row_id row, size_t stretch_count,
		       uint64_t event_period);
/* The stretches of the next row, which last until the next call. */
struct stretches stretch_queue_next(struct stretch_queue *queue);

#endif
