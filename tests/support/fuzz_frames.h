/* For the fuzz targets that give libdw an unwind table. */
#ifndef PD_FUZZ_FRAMES_H
#define PD_FUZZ_FRAMES_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* libdw allocates a row as long as the highest register number in it, up to 2 GB, which the fuzzer
 * would stop at. Only a LEB128 number of three bytes or more can be that high. */
static inline bool may_hold_long_number(const uint8_t *data, size_t size)
{
	for (size_t i = 1; i < size; i++)
		if (data[i - 1] & data[i] & 0x80)
			return true;
	return false;
}

#endif
