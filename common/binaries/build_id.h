/* Build-ids as lower-case hexadecimal text. A recording holds at most 20 bytes of one, and old
 * recordings pad shorter ones with zeros, so ids are compared in that form. */
#ifndef PD_BUILD_ID_H
#define PD_BUILD_ID_H
#include "common/base/alloc.h"

#define BUILD_ID_RECORDED_DIGITS 40

/* Whether the text is a well-formed id that is not all zeros. Only such ids may go into a path. */
bool build_id_is_known(const char *id);
/* False if either is not known. */
bool build_id_equal(const char *a, const char *b);
/* How many digits of a known id are left without what looks like padding. */
size_t build_id_unpadded_digits(const char *id);

/* These give text that the caller frees. */
char *build_id_from_bytes(const void *bytes, size_t size);
/* From the contents of a note section; "" if it holds no id. */
char *build_id_from_notes(const void *notes, size_t size, size_t alignment, bool big_endian);

#endif
