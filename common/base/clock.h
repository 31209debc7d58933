#ifndef PD_CLOCK_H
#define PD_CLOCK_H
#include <stdint.h>
#include <time.h>

/* From some fixed moment; it never goes back. */
static inline uint64_t clock_nanoseconds(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

#endif
