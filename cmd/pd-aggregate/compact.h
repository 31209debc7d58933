/* --samples: combines samples of equal keys and stack, and writes them as a sample stream. */
#ifndef PD_COMPACT_H
#define PD_COMPACT_H
#include "cmd/pd-aggregate/plan.h"
#include "common/profile/profile.h"
#include "common/stream/writer.h"

/* Reads the whole profile, and puts the samples; the caller finishes the stream. */
bool compact_samples(struct profile *profile, const struct plan *plan, struct writer *out,
		     struct error *err);

#endif
