/* Runs the unwinder over the stream. */
#ifndef PD_UNWIND_PASSES_H
#define PD_UNWIND_PASSES_H
#include "cmd/pd-unwind/unwinder.h"
#include "common/stream/filter.h"

bool run_one_pass(struct unwinder *unwinder, const struct filter_files *files,
		  struct dictionary *dict, struct error *err);
/* For --stitch: unwinds into a temporary file, which has no name, and stitches from there. */
bool run_two_passes(struct unwinder *unwinder, const struct filter_files *files,
		    struct dictionary *dict, struct error *err);

#endif
