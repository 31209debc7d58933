/* The listings that a stream carries, in its remarks. Each is held as the text that pd-stream(5)
 * specifies, and parsed only on request: a stream may have thousands, of which a report reads a
 * few, and a streaming stage none. */
#ifndef PD_LISTING_STORE_H
#define PD_LISTING_STORE_H
#include "common/base/error.h"
#include "common/sample/listing.h"

#define TOO_LARGE_TO_LIST "the function is too large for a stream; use objdump, with --sort vaddr"

/* Tells one function's code from all other, in whichever recording of that build it ran. */
struct code_key {
	uint64_t start;
	string_id dso, build; /* see dictionary_build() */
	module_id module; /* only without a build-id */
	string_id name; /* only where the start is not enough, as for JIT code */
};

/* The frames of a module that have no name share one key. */
struct code_key code_key_of(struct dictionary *dict, const struct frame *frame);

/* Takes over the text. It replaces an earlier one for the function only if that lacks instructions
 * or lines, and this has them. */
void remarks_add_listing_text(struct remarks *remarks, struct dictionary *dict,
			      struct stored_listing stored);
/* Adds the listing of the function that holds the frame. */
void remarks_add_listing(struct remarks *remarks, struct dictionary *dict,
			 const struct frame *frame, const struct listing *listing);

/* Whether the input has been through pd-symbolize --code. */
static inline bool remarks_have_code(const struct remarks *remarks)
{
	return remarks->listings.count;
}

/* Whether there are instructions for the function that holds the frame. */
bool remarks_have_listing(const struct remarks *remarks, struct dictionary *dict,
			  const struct frame *frame);

/* Parses the listing of the function that holds the frame, for the caller to free. If there is no
 * code for it, the listing has only `why_not`. NULL, and an error, if the text is malformed. */
struct listing *remarks_listing(const struct remarks *remarks, struct dictionary *dict,
				frame_id frame, struct error *err);

#endif
