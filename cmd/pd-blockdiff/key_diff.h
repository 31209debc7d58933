/* The ordinary diff: the weight of each row of --sort keys, in OLD and in NEW. */
#ifndef PD_BLOCKDIFF_KEY_DIFF_H
#define PD_BLOCKDIFF_KEY_DIFF_H
#include "cmd/pd-blockdiff/comparison.h"

/* Reads the inputs, fills the table and judges it. */
bool key_diff(struct comparison *comparison, struct error *err);

#endif
