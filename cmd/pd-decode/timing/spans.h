/* Pairs the samples of two events within each thread, as brackets are paired, into span-time. */
#ifndef PD_DECODE_SPANS_H
#define PD_DECODE_SPANS_H
#include "cmd/pd-decode/file/losses.h"
#include "cmd/pd-decode/timing/made_samples.h"

struct spans;

/* Borrows all four; the last two are the names of the events. */
struct spans *spans_new(struct made_samples *made, struct losses *losses, const char *enter,
			const char *exit);
void spans_free(struct spans *spans);

void spans_enter(struct spans *spans, const struct played_sample *played);
void spans_exit(struct spans *spans, const struct played_sample *played);
/* Its id may be used again. */
void spans_end_thread(struct spans *spans, uint32_t tid);
/* Counts the ends that found no partner in notes. */
void spans_finish(struct spans *spans, struct dictionary *dict);

#endif
