/* The weight of one row, or of a whole event, on one side, and how well it is known.
 * A zeroed weight is empty. */
#ifndef PD_BLOCKDIFF_WEIGHTS_H
#define PD_BLOCKDIFF_WEIGHTS_H
#include "cmd/pd-blockdiff/stats.h"
#include "common/sample/sample.h"

struct weight {
	uint64_t samples, period;
	double period_squares; /* of each sample */
	uint64_t run_period; /* in the run being read */
	double run_squares; /* of each run's period */
	double run_products; /* of each run's period and its event's */
};

void weight_add(struct weight *weight, const struct sample *sample);
/* Call for every row, and last for the event's own weight. */
void weight_end_run(struct weight *weight, const struct weight *event);

/* The row's fraction of its event. */
struct estimate weight_share(const struct weight *row, const struct weight *event, size_t runs);
/* The row's period in one run. */
struct estimate weight_period(const struct weight *row, const struct weight *event, size_t runs);

static inline double weight_of_one_sample(const struct weight *event)
{
	return (double)event->period / event->samples;
}

#endif
