#include "cmd/pd-blockdiff/tally.h"

/* A batch is this fraction of the passes before it. So the larger a recording, the slower the
 * drifts that show in its variance, which still rests on some 64 batches' worth of freedom. */
#define BATCH_FRACTION 32

/* Past the exact buckets, each doubling of the cycles has 32. */
#define EXACT_BITS 8
#define STEP_BITS 5
#define STEPS (1 << STEP_BITS)
_Static_assert(HISTOGRAM_EXACT == 1 << EXACT_BITS, "the wide buckets follow the exact ones");

size_t histogram_wide_bucket(uint32_t cycles)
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

static void end_cluster(struct pass_sum *cluster, struct clusters *clusters, struct pass_sum *whole)
{
	if (!cluster->passes)
		return;
	clusters_add(clusters, cluster->passes, cluster->cycles);
	whole->passes += cluster->passes;
	whole->cycles += cluster->cycles;
	*cluster = (struct pass_sum){ 0 };
}

static void end_batch(struct tally *tally)
{
	end_cluster(&tally->batch, &tally->batches, &tally->run);
	tally->quota = (tally->total.passes + tally->run.passes) / BATCH_FRACTION;
}

/* The batch has counted the new passes, but not yet their cycles. */
void tally_near_quota(struct tally *tally, uint64_t sample, uint64_t passes)
{
	const uint64_t before = tally->batch.passes - passes;
	if (before > tally->quota && sample != tally->last_sample) {
		tally->batch.passes = before;
		end_batch(tally);
		tally->batch.passes = passes;
	}
	tally->last_sample = sample;
}

void tally_end_run(struct tally *tally)
{
	end_batch(tally);
	end_cluster(&tally->run, &tally->runs, &tally->total);
}

struct estimate tally_estimate(const struct tally *tally)
{
	const double passes = tally->total.passes, mean = tally->total.cycles / passes;
	return (struct estimate){
		.mean = mean,
		.variance = clusters_variance(&tally->batches, passes, mean),
		.freedom = clusters_worth(&tally->batches, passes) - 1,
		.run_variance = clusters_variance(&tally->runs, passes, mean),
		.runs = tally->runs.count,
	};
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
