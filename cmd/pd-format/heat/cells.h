/* One event's weight over time, in cells that stack into columns. A column is a second of the
 * recording's clock, or 2, 4, 8... of them, whichever first leaves few enough columns. So the
 * memory is bounded, and the order of the samples does not matter. A zeroed struct cells is empty.
 */
#ifndef PD_FORMAT_CELLS_H
#define PD_FORMAT_CELLS_H
#include "common/sample/time_spans.h"

#define CELLS_IN_A_COLUMN 50
#define MOST_COLUMNS 280

struct cell {
	uint64_t number; /* it starts at this many times cells_length() */
	struct total weight;
};

struct cells {
	VEC(struct cell) list; /* those with samples */
	struct time_range times; /* if there are any */
	struct total timed, untimed;
	/* Private. */
	unsigned doublings;
	struct pairmap index; /* a cell's number -> its place in the list, plus one */
};

void cells_add(struct cells *cells, const struct sample *sample);
/* After the last sample: puts the list in time order. */
void cells_finish(struct cells *cells);
void cells_release(struct cells *cells);

/* Of one cell, in nanoseconds. */
static inline uint64_t cells_length(const struct cells *cells)
{
	return UINT64_C(1000000000) / CELLS_IN_A_COLUMN << cells->doublings;
}

/* The number of the column that holds a time. */
static inline uint64_t cells_column_at(const struct cells *cells, uint64_t time)
{
	return time / cells_length(cells) / CELLS_IN_A_COLUMN;
}

static inline uint64_t cells_column_count(const struct cells *cells)
{
	return cells_column_at(cells, cells->times.last) -
	       cells_column_at(cells, cells->times.first) + 1;
}

/* The times of a cell, less any before the first sample or after the last. */
struct time_range cells_times_of(const struct cells *cells, const struct cell *cell);

#endif
