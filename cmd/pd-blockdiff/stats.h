/* Means of clustered observations, their differences, and Student's t. */
#ifndef PD_BLOCKDIFF_STATS_H
#define PD_BLOCKDIFF_STATS_H
#include "common/profile/cycle_stats.h"

/* How many clusters of equal size would tell as much. */
static inline double clusters_worth(const struct clusters *clusters, double total_size)
{
	return total_size * total_size / clusters->size_squares;
}

/* The variance of the mean; NAN with fewer than two clusters. */
double clusters_variance(const struct clusters *clusters, double total_size, double mean);

/* What one side knows about a mean. Variances are NAN where unknown. */
struct estimate {
	double mean;
	double variance, freedom; /* as seen inside the runs */
	double run_variance, runs; /* as seen between them */
};

struct estimate estimate_cycles(const struct cycle_stats *stats);

struct difference {
	double value;
	double error; /* standard error; NAN if unknown */
	double freedom;
};

/* new * new_weight - old * old_weight. */
struct difference difference_of(struct estimate old, double old_weight, struct estimate new,
				double new_weight);

#define MOST_FREEDOM 256 /* more is taken as this much, which widens an interval by under 1% */

/* A two-sided significance level, with its critical values. Set `level` and zero the rest. */
struct test {
	double level;
	double critical[MOST_FREEDOM + 1];
};

/* Half the width of the interval at this level; NAN if unknown. */
double test_margin(struct test *test, struct difference difference);

#endif
