/* Makes neighbours of the paths that have one context and begin alike, as the leaves of a tree are.
 * Which branch comes first does not matter, so this only ever divides them by their next step. */
#ifndef PD_PATH_ORDER_H
#define PD_PATH_ORDER_H
#include "cmd/pd-aggregate/path_set.h"

/* `shared` has a zero for each path, and gets how many first steps it has in common with the path
 * before it. Steps are below `step_count`. */
void path_order_arrange(struct path_set *set, size_t step_count, uint32_t *shared);

#endif
