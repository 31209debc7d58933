/* What --header and --stats print: a line for each fact, with its name first and tabs between. */
#ifndef PD_DECODE_DESCRIBE_H
#define PD_DECODE_DESCRIBE_H
#include "cmd/pd-decode/decoder.h"
#include "common/stream/reader.h"

/* The times of some samples. Zeroed, there were none. */
struct time_span {
	bool known;
	uint64_t first, last;
};

static inline void time_span_add(struct time_span *span, uint64_t time)
{
	if (time == NO_TIME)
		return;
	span->first = span->known && span->first < time ? span->first : time;
	span->last = span->last > time ? span->last : time;
	span->known = true;
}

/* The totals of the samples that were selected. A zeroed summary has none. */
struct summary {
	VEC(struct total) events; /* by the dictionary's number */
	struct time_span times;
};

void summary_add(struct summary *summary, const struct sample *sample);

void describe_header(struct buffer *out, const struct recording *recording, struct decoder *decoder,
		     const struct dictionary *dict);
void describe_stats(struct buffer *out, const struct recording *recording, struct decoder *decoder,
		    const struct dictionary *dict, struct summary *summary);
/* What a stream is to say of the recording that it came from. */
void describe_origin(struct remarks *remarks, const struct recording *recording,
		     struct time_span times);
/* --header for a saved stream: reads it to the end, and lists its origins. Takes over the input. */
bool describe_stream(struct buffer *out, struct input *stream, const struct inputs *inputs,
		     struct error *err);

#endif
