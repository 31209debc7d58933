/* The body of the sample stream's fuzz targets. */
#ifndef PD_TEST_FUZZ_STREAM_H
#define PD_TEST_FUZZ_STREAM_H
#include "tests/support/streams.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever a stage accepts, it must write in a form that the next stage accepts. */
static inline void fuzz_stream(const struct buffer *stream)
{
	AUTO_BUFFER once = { 0 }, twice = { 0 };
	for (int text = 0; text < 2; text++) {
		struct error err = { 0 };
		if (!stream_convert(stream, text, STACK_BYTES_FORWARD, &once, &err))
			return;
		if (!stream_convert(&once, !text, STACK_BYTES_READ, &twice, &err))
			abort();
	}
}

#endif
