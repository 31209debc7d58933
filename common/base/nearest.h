/* Picks the few names that are most like one that was not found, for a message. */
#ifndef PD_NEAREST_H
#define PD_NEAREST_H
#include "common/base/buffer.h"

#define NEAREST_MOST 5

/* Set `wanted`, and zero the rest. Borrows every name. */
struct nearest {
	const char *wanted;
	size_t count;
	struct {
		const char *name;
		size_t distance;
	} best[NEAREST_MOST];
};

/* A name may be offered more than once. */
void nearest_offer(struct nearest *nearest, const char *name);
/* Appends "; the nearest are A, B", or nothing if none was offered. */
void nearest_describe(const struct nearest *nearest, struct buffer *out);

#endif
