/* The cycles of every pass through one block, reduced to a mean, its variance and a histogram.
 * A zeroed tally is empty. */
#ifndef PD_BLOCKDIFF_TALLY_H
#define PD_BLOCKDIFF_TALLY_H
#include "cmd/pd-blockdiff/stats.h"
#include "common/base/buffer.h"

/* A sample's place is its run's number in the high bits, and its own number below. Dropping low
 * bits of a place therefore names a cluster: of 1, 16 or 256 samples, or a run. */
#define PLACE_RUN_SHIFT 40
enum scale {
	SCALE_SAMPLE,
	SCALE_16,
	SCALE_256,
	SCALE_RUN,
	SCALE_COUNT
};

#define HISTOGRAM_EXACT 256

struct pass_sum {
	uint64_t passes, cycles;
};

struct tally {
	uint64_t place; /* of the latest sample */
	VEC(uint32_t) histogram;
	/* The cluster in progress at each scale, less those in progress at finer ones. */
	struct pass_sum open[SCALE_COUNT + 1];
	struct clusters closed[SCALE_COUNT];
};

/* Closes the clusters that `place` is not in. */
void tally_move(struct tally *tally, uint64_t place);
size_t histogram_wide_bucket(uint16_t cycles);

static inline void tally_add(struct tally *tally, uint64_t place, uint16_t cycles, uint64_t passes)
{
	if (tally->place != place)
		tally_move(tally, place);
	tally->open[SCALE_SAMPLE].passes += passes;
	tally->open[SCALE_SAMPLE].cycles += passes * cycles;
	*vec_at(&tally->histogram,
		cycles < HISTOGRAM_EXACT ? cycles : histogram_wide_bucket(cycles)) += passes;
}

/* Call once, after the last pass and before any of the rest. */
static inline void tally_finish(struct tally *tally)
{
	tally_move(tally, ~tally->place);
}

static inline struct pass_sum tally_total(const struct tally *tally)
{
	return tally->open[SCALE_COUNT];
}

static inline double tally_samples(const struct tally *tally)
{
	return tally->closed[SCALE_SAMPLE].count;
}

struct estimate tally_estimate(const struct tally *tally);
/* Appends CYCLES:COUNT,... */
void tally_print_histogram(const struct tally *tally, struct buffer *out);
void tally_release(struct tally *tally);

#endif
