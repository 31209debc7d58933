/* Draws a block's old and new cycle counts as two bar charts on one axis:
 *
 *	old  10 ▂▇▃·················· 30 cycles
 *	new  10 ··················▂▇▃ 30 cycles
 */
#ifndef PD_HISTOGRAM_H
#define PD_HISTOGRAM_H
#include "common/table/screen.h"

/* `lists` is "OLD NEW", each "CYCLES:COUNT,..." or "-". False, drawing nothing, if it is not. */
bool histogram_draw(struct screen *screen, size_t indent, const char *lists);

#endif
