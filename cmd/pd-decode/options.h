/* pd-decode's command line. */
#ifndef PD_DECODE_OPTIONS_H
#define PD_DECODE_OPTIONS_H
#include "cmd/pd-decode/decoder.h"
#include "common/cli/cli.h"

struct options {
	bool passes_streams;
	bool header, stats;
	struct decoder_options decoding;
	VEC(struct span_ends) spans; /* private */
};

/* `options` must be zeroed. */
struct cli *options_parse(struct options *options, int argc, char **argv);
void options_release(struct options *options);

#endif
