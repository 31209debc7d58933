/* Gathers what is wrong with a recording, so that it can be told in one warning.
 * A zeroed struct damage is none. */
#ifndef PD_DECODE_DAMAGE_H
#define PD_DECODE_DAMAGE_H
#include "common/base/buffer.h"

struct damage {
	uint64_t faults;
	uint64_t lost_bytes; /* of records that are there but could not be read */
	struct buffer causes; /* of the first few faults */
};

/* The cause says what is wrong and where. NULL for `damage` ignores it. */
void damage_add(struct damage *damage, uint64_t lost_bytes, const char *cause, ...)
	PRINTF_LIKE(3, 4);
/* "NAME is damaged: ...", which the caller frees. */
char *damage_describe(const struct damage *damage, const char *name);
void damage_release(struct damage *damage);

#endif
