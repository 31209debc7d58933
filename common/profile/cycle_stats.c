#include "common/profile/cycle_stats.h"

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

static void end_batch(struct cycle_stats *stats)
{
	end_cluster(&stats->batch, &stats->batches, &stats->run);
	stats->quota = (stats->total.passes + stats->run.passes) / BATCH_FRACTION;
}

/* The batch has counted the new passes, but not yet their cycles. */
void cycle_stats_near_quota(struct cycle_stats *stats, uint64_t sample, uint64_t passes)
{
	const uint64_t before = stats->batch.passes - passes;
	if (before > stats->quota && sample != stats->last_sample) {
		stats->batch.passes = before;
		end_batch(stats);
		stats->batch.passes = passes;
	}
	stats->last_sample = sample;
}

void cycle_stats_end_run(struct cycle_stats *stats)
{
	end_batch(stats);
	end_cluster(&stats->run, &stats->runs, &stats->total);
}

void cycle_stats_print_histogram(const struct cycle_stats *stats, struct buffer *out)
{
	const size_t start = out->size;
	for (size_t bucket = 0; bucket < stats->histogram.count; bucket++) {
		if (!stats->histogram.items[bucket])
			continue;
		if (out->size > start)
			buffer_add_char(out, ',');
		buffer_add_decimal(out, least_cycles_of(bucket));
		buffer_add_char(out, ':');
		buffer_add_decimal(out, stats->histogram.items[bucket]);
	}
}

void cycle_stats_release(struct cycle_stats *stats)
{
	vec_release(&stats->histogram);
}
