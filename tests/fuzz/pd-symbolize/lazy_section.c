/* A section in zlib's format that is loaded piece by piece. The input starts with its stated size.
 */
#include <zlib.h>

#include "common/binaries/lazy_section.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cursor in = cursor_over(data, size);
	const size_t stated = 1 + cursor_u32(&in) % (3 * LAZY_BLOCK_SIZE);
	AUTO_FREE uint8_t *bytes = xcalloc(1, stated);
	AUTO_FREE uint8_t *truth = xmalloc(stated);
	struct lazy_section *section = lazy_section_new(in, bytes, stated, true);
	lazy_section_load(section, stated / 2, 1);
	lazy_section_trim(section, 0);
	const bool whole = lazy_section_load(section, 0, stated);
	lazy_section_free(section);

	uLongf true_size = stated;
	if (whole && uncompress(truth, &true_size, in.at, in.left) == Z_OK &&
	    (true_size != stated || memcmp(bytes, truth, stated) != 0))
		abort();
	return 0;
}
