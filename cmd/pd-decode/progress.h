/* A line on the terminal that says how far decoding has come, once it has taken a second. */
#ifndef PD_DECODE_PROGRESS_H
#define PD_DECODE_PROGRESS_H
#include "cmd/pd-decode/decoder.h"

struct progress {
	/* Private. */
	bool enabled, shown;
	uint64_t due; /* milliseconds */
};

/* It stays silent unless `wanted` and standard error is a terminal. */
struct progress progress_start(bool wanted);
/* Redraws the line if it is time to. The decoder is NULL while the input is being opened. */
void progress_update(struct progress *progress, const struct decoder *decoder);
/* Call before anything else is written to the terminal. */
void progress_clear(struct progress *progress);

#endif
