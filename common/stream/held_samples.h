/* Copies of samples that cannot be written yet, in order. A zeroed set is empty. */
#ifndef PD_HELD_SAMPLES_H
#define PD_HELD_SAMPLES_H
#include "common/sample/sample.h"

struct held_samples {
	struct buffer bytes;
	size_t taken;
};

/* False if there is no room, or the sample has a user state, which only its reader can keep. */
bool held_samples_add(struct held_samples *held, const struct sample *sample);
/* The oldest, which lasts until the next addition. False if none is left. */
bool held_samples_take(struct held_samples *held, struct sample *sample);

#endif
