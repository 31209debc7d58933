#include "cmd/pd-blockdiff/stats.h"

#include <math.h>

double clusters_variance(const struct clusters *clusters, double total_size, double mean)
{
	if (clusters->count < 2)
		return NAN;
	const double residuals = clusters->sum_squares - 2 * mean * clusters->products +
				 mean * mean * clusters->size_squares;
	const double worth = clusters_worth(clusters, total_size);
	return worth > 1 ? fmax(residuals, 0) / (total_size * total_size) * worth / (worth - 1)
			 : NAN;
}

struct estimate estimate_cycles(const struct cycle_stats *stats)
{
	const double passes = stats->total.passes, mean = stats->total.cycles / passes;
	return (struct estimate){
		.mean = mean,
		.variance = clusters_variance(&stats->batches, passes, mean),
		.freedom = clusters_worth(&stats->batches, passes) - 1,
		.run_variance = clusters_variance(&stats->runs, passes, mean),
		.runs = stats->runs.count,
	};
}

/* A few runs can agree by luck, so what was seen inside them stays as a floor. */
static void take_in_runs(struct estimate *estimate, double run_variance, double runs)
{
	estimate->variance = fmax(estimate->variance, run_variance);
	estimate->freedom = runs - 1;
}

/* Returns the degrees of freedom that the two share, or infinity if each has its own. */
static double settle_variances(struct estimate *a, struct estimate *b)
{
	if (a->runs < b->runs)
		return settle_variances(b, a);
	if (a->runs < 2)
		return INFINITY;
	take_in_runs(a, a->run_variance, a->runs);
	if (b->runs >= 2) {
		take_in_runs(b, b->run_variance, b->runs);
		return INFINITY;
	}
	take_in_runs(b, a->run_variance * a->runs, a->runs);
	return a->runs - 1;
}

struct difference difference_of(struct estimate old, double old_weight, struct estimate new,
				double new_weight)
{
	const double shared_freedom = settle_variances(&old, &new);
	const double a = old.variance * old_weight * old_weight;
	const double b = new.variance *new_weight *new_weight;
	/* Welch and Satterthwaite. */
	const double freedom =
		a + b > 0 ? (a + b) * (a + b) / (a * a / old.freedom + b * b / new.freedom)
			  : fmin(old.freedom, new.freedom);
	return (struct difference){
		.value = new.mean *new_weight - old.mean *old_weight,
		.error = sqrt(a + b),
		.freedom = fmin(freedom, shared_freedom),
	};
}

/* P(|T| < t), where angle = atan(t / sqrt(freedom)). Whole degrees give a finite series. */
static double student_central(double angle, unsigned freedom)
{
	const double cosine = cos(angle);
	const bool odd = freedom % 2;
	double sum = 0, term = odd ? cosine : 1;
	for (unsigned power = odd; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (power + 1) / (power + 2);
	}
	return odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

static double critical_value(struct test *test, unsigned freedom)
{
	if (test->critical[freedom] > 0)
		return test->critical[freedom];
	double low = 0, high = M_PI_2;
	for (int halvings = 0; halvings < 50; halvings++) {
		const double middle = (low + high) / 2;
		if (student_central(middle, freedom) < 1 - test->level)
			low = middle;
		else
			high = middle;
	}
	return test->critical[freedom] = tan(high) * sqrt(freedom);
}

double test_margin(struct test *test, struct difference difference)
{
	if (isnan(difference.error))
		return NAN;
	const double freedom = fmin(fmax(difference.freedom, 1), MOST_FREEDOM);
	const double below = floor(freedom), above = ceil(freedom);
	const double upper = critical_value(test, below);
	if (below == above)
		return difference.error * upper;
	/* The logarithm of a critical value is nearly linear in 1 / freedom. */
	const double along = (1 / below - 1 / freedom) * below * above;
	return difference.error * upper * pow(critical_value(test, above) / upper, along);
}
