/* The diff of cycles, by block or by function. */
#ifndef PD_BLOCKDIFF_BLOCK_DIFF_H
#define PD_BLOCKDIFF_BLOCK_DIFF_H
#include "cmd/pd-blockdiff/comparison.h"

/* Reads the inputs, fills the table and judges it. */
bool block_diff(struct comparison *comparison, struct error *err);

#endif
