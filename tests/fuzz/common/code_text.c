/* The text of a function's code, which stages pass on unread. */
#include "common/sample/listing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What is accepted must hold together, and read back as it is written. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup((const char *)data, size);
	AUTO(dictionary) *dict = dictionary_new();
	AUTO(listing) *listing = listing_new();
	AUTO(listing) *copy = listing_new();
	if (!listing_decode(listing, dict, text))
		return 0;
	vec_each(&listing->insns, insn)
		if (listing_insn_at(listing, insn->offset) !=
			    (size_t)(insn - listing->insns.items) ||
		    insn->place >= listing->places.count)
			abort();
	AUTO_BUFFER once = { 0 }, twice = { 0 };
	listing_encode(listing, dict, &once);
	if (!listing_decode(copy, dict, buffer_text(&once)))
		abort();
	listing_encode(copy, dict, &twice);
	if (strcmp(buffer_text(&once), buffer_text(&twice)))
		abort();
	return 0;
}
