#include "cmd/pd-blockdiff/tally.h"

/* With fewer, the variance that a coarse scale shows is itself mostly noise. */
#define ENOUGH_CLUSTERS 16

/* Past the exact buckets, each doubling of the cycles has 32. */
#define EXACT_BITS 8
#define STEP_BITS 5
#define STEPS (1 << STEP_BITS)
_Static_assert(HISTOGRAM_EXACT == 1 << EXACT_BITS, "the wide buckets follow the exact ones");

size_t histogram_wide_bucket(uint16_t cycles)
{
	const int top_bit = 31 - __builtin_clz(cycles);
	return HISTOGRAM_EXACT + (top_bit - EXACT_BITS) * STEPS +
	       (cycles >> (top_bit - STEP_BITS)) % STEPS;
}

static uint64_t least_cycles_of(size_t bucket)
{
	if (bucket < HISTOGRAM_EXACT)
		return bucket;
	const size_t wide = bucket - HISTOGRAM_EXACT;
	return (STEPS + wide % STEPS) << (wide / STEPS + EXACT_BITS - STEP_BITS);
}

void tally_move(struct tally *tally, uint64_t place)
{
	static const uint8_t shifts[SCALE_COUNT] = { 0, 4, 8, PLACE_RUN_SHIFT };
	const uint64_t changed = tally->place ^ place;
	tally->place = place;
	for (int scale = 0; scale < SCALE_COUNT && changed >> shifts[scale]; scale++) {
		struct pass_sum *open = &tally->open[scale];
		if (!open->passes)
			continue;
		clusters_add(&tally->closed[scale], open->passes, open->cycles);
		open[1].passes += open->passes;
		open[1].cycles += open->cycles;
		*open = (struct pass_sum){ 0 };
	}
}

struct estimate tally_estimate(const struct tally *tally)
{
	const struct pass_sum total = tally_total(tally);
	const double mean = (double)total.cycles / total.passes;
	struct estimate estimate = {
		.mean = mean,
		.variance = clusters_variance(&tally->closed[SCALE_SAMPLE], total.passes, mean),
		.freedom = tally_samples(tally) - 1,
		.run_variance = clusters_variance(&tally->closed[SCALE_RUN], total.passes, mean),
		.runs = tally->closed[SCALE_RUN].count,
	};
	for (int scale = SCALE_16; scale < SCALE_RUN; scale++) {
		const struct clusters *clusters = &tally->closed[scale];
		const double variance = clusters_variance(clusters, total.passes, mean);
		if (clusters->count >= ENOUGH_CLUSTERS && variance > estimate.variance) {
			estimate.variance = variance;
			estimate.freedom = clusters->count - 1;
		}
	}
	return estimate;
}

void tally_print_histogram(const struct tally *tally, struct buffer *out)
{
	const size_t start = out->size;
	for (size_t bucket = 0; bucket < tally->histogram.count; bucket++) {
		if (!tally->histogram.items[bucket])
			continue;
		if (out->size > start)
			buffer_add_char(out, ',');
		buffer_add_decimal(out, least_cycles_of(bucket));
		buffer_add_char(out, ':');
		buffer_add_decimal(out, tally->histogram.items[bucket]);
	}
}

void tally_release(struct tally *tally)
{
	vec_release(&tally->histogram);
}
