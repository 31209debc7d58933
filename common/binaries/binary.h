/* How the finder makes a binary. finder.h declares what everyone else may do with one. */
#ifndef PD_BINARY_H
#define PD_BINARY_H
#include "common/binaries/finder.h"
#include "common/binaries/places.h"

/* Takes `file`, which is the one that ran or else its debug file. `recorded_path` and `pid`, which
 * may be 0, are hints for finding debug files. */
struct binary *binary_new(struct places *places, struct elf_file *file, const char *recorded_path,
			  uint32_t pid);
void binary_free(struct binary *binary);
/* False if its files have changed since binary_begin_reading() allowed them to be read. */
bool binary_end_reading(struct binary *binary);

#endif
