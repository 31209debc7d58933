#include "cmd/pd-blockdiff/period_stats.h"

#include <math.h>

void period_stats_add(struct period_stats *weight, const struct sample *sample)
{
	weight->samples += sample->count;
	weight->period += sample->period;
	weight->run_period += sample->period;
	/* Samples that were combined are taken to have had equal periods. */
	weight->period_squares += (double)sample->period * sample->period / sample->count;
}

void period_stats_merge(struct period_stats *weight, const struct period_stats *more)
{
	weight->samples += more->samples;
	weight->period += more->period;
	weight->run_period += more->period;
	weight->period_squares += more->period_squares;
}

void period_stats_end_run(struct period_stats *weight, const struct period_stats *event)
{
	weight->run_squares += (double)weight->run_period * weight->run_period;
	weight->run_products += (double)weight->run_period * event->run_period;
	weight->run_period = 0;
}

struct estimate period_stats_share(const struct period_stats *row, const struct period_stats *event,
				   size_t runs)
{
	const double share = (double)row->period / event->period;
	const struct clusters samples = { .count = event->samples,
					  .size_squares = event->period_squares,
					  .products = row->period_squares,
					  .sum_squares = row->period_squares };
	const struct clusters whole_runs = { .count = runs,
					     .size_squares = event->run_squares,
					     .products = row->run_products,
					     .sum_squares = row->run_squares };
	return (struct estimate){
		.mean = share,
		.variance =
			clusters_variance(&samples, event->period, share) + pow(event->samples, -2),
		.freedom = event->samples - 1.0,
		.run_variance = clusters_variance(&whole_runs, event->period, share),
		.runs = runs,
	};
}

struct estimate period_stats_per_run(const struct period_stats *row,
				     const struct period_stats *event, size_t runs)
{
	const double period = (double)row->period / runs;
	const struct clusters whole_runs = { .count = runs,
					     .size_squares = runs,
					     .products = row->period,
					     .sum_squares = row->run_squares };
	return (struct estimate){
		.mean = period,
		/* The number of samples is not fixed here, so they are counted as Poisson. */
		.variance =
			(row->period_squares + pow(period_of_one_sample(event), 2)) / pow(runs, 2),
		.freedom = MOST_FREEDOM,
		.run_variance = clusters_variance(&whole_runs, runs, period),
		.runs = runs,
	};
}
