/* Where each function starts and ends, as .eh_frame tells even of a stripped file. */
#ifndef PD_FRAME_BOUNDS_H
#define PD_FRAME_BOUNDS_H
#include "common/base/ranges.h"
#include "common/binaries/elf_file.h"

/* Fills an empty set, and sorts it. The values count from 0. */
void frame_bounds_read(struct ranges *functions, Elf *elf);

#endif
