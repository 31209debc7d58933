/* The rows of a block diff, measured and put in order. */
#ifndef PD_BLOCKDIFF_BLOCK_ROWS_H
#define PD_BLOCKDIFF_BLOCK_ROWS_H
#include "cmd/pd-blockdiff/comparison.h"
#include "cmd/pd-blockdiff/partners.h"

/* A block or a function. Numbers are NAN where there is none; shares are percentages. */
struct block_row {
	const struct function *function; /* NEW's, if it has one */
	const struct block *blocks[SIDE_COUNT]; /* NULL in a function's row */
	enum match match;
	double baseline, means[SIDE_COUNT], impact;
	struct difference delta;
	uint64_t passes[SIDE_COUNT];
	double shares[SIDE_COUNT]; /* of each side's cycles */
	double unpaired; /* a function's share that `delta` leaves out */
	bool solid; /* known well enough for the gate */
	double unjudged; /* the share of NEW's cycles here that the gate cannot see */
	double function_share; /* of the cycles, on the side where it is greater; breaks ties */
};

typedef VEC(struct block_row) block_rows;

/* The profiles have been finished and paired, and must outlive the rows. */
void block_rows_fill(block_rows *rows, const struct comparison *comparison,
		     const struct block_profile profiles[SIDE_COUNT],
		     const event_id events[SIDE_COUNT], const struct partners *partners);

/* NEW's block, if the row has one. */
static inline const struct block *block_row_shown(const struct block_row *row)
{
	return row->blocks[NEW] ? row->blocks[NEW] : row->blocks[OLD];
}

#endif
