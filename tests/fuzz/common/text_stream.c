#include "tests/support/fuzz_stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_stream(&(struct buffer){ (char *)data, size, size });
	return 0;
}
