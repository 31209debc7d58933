/* --samples: combines samples of equal keys and stack, and writes them as a sample stream. */
#ifndef PD_COMPACT_H
#define PD_COMPACT_H
#include "cmd/pd-aggregate/source.h"
#include "common/stream/writer.h"

/* Reads the whole source, and puts the samples; the caller finishes the stream. */
bool compact_samples(struct source *source, const struct options *options, struct writer *out,
		     struct error *err);

#endif
