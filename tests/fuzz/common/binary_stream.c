#include "common/io/sniff.h"
#include "tests/support/fuzz_stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* The magic keeps every input away from the text reader. */
	size_t skip = size < strlen(BINARY_STREAM_MAGIC) ? size : strlen(BINARY_STREAM_MAGIC);
	AUTO_BUFFER stream = { 0 };
	buffer_add_text(&stream, BINARY_STREAM_MAGIC);
	buffer_add(&stream, data + skip, size - skip);
	fuzz_stream(&stream);
	return 0;
}
