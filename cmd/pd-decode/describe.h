/* What --header and --stats print: a line for each fact, with its name first and tabs between. */
#ifndef PD_DECODE_DESCRIBE_H
#define PD_DECODE_DESCRIBE_H
#include "cmd/pd-decode/decoder.h"
#include "common/stream/reader.h"

/* The totals of the samples that were selected. Start with NO_TIMES. */
struct summary {
	VEC(struct total) events; /* by the dictionary's number */
	struct time_range times;
};

void summary_add(struct summary *summary, const struct sample *sample);

void describe_header(struct buffer *out, const struct recording *recording, struct decoder *decoder,
		     const struct dictionary *dict);
void describe_stats(struct buffer *out, const struct recording *recording, struct decoder *decoder,
		    const struct dictionary *dict, struct summary *summary);
/* What a stream is to say of the recording that it came from. */
void describe_origin(struct remarks *remarks, const struct recording *recording,
		     struct time_range times);
/* --header for a saved stream: reads it to the end, and lists its origins. Takes over the input. */
bool describe_stream(struct buffer *out, struct input *stream, const struct inputs *inputs,
		     struct error *err);

#endif
