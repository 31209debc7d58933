/* Draws the cells of a heat map, with their axes and legend. The picture is complete without
 * scripts; picker.js adds the choosing of cells. */
#ifndef PD_FORMAT_PLOT_H
#define PD_FORMAT_PLOT_H
#include "cmd/pd-format/heat/cells.h"
#include "cmd/pd-format/svg/page.h"

struct heat {
	const struct cells *cells;
	struct total total; /* which percentages are of */
	bool by_samples;
};

/* The page holds the head down to its notes. This writes the whole document. */
void heat_write_svg(const struct heat *heat, struct page *head, struct buffer *out);

#endif
