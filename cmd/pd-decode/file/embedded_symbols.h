/* The symbols that simpleperf copies into a recording, since the binaries stay on the device.
 * Their names are as the linker had them. */
#ifndef PD_DECODE_EMBEDDED_SYMBOLS_H
#define PD_DECODE_EMBEDDED_SYMBOLS_H
#include "cmd/pd-decode/file/recording.h"

#define OFFSET_UNKNOWN UINT64_MAX

struct embedded_symbol {
	uint64_t start;
	uint32_t size, name_size;
	const char *name; /* not terminated */
};

enum embedded_kind {
	EMBEDDED_KERNEL,
	EMBEDDED_KERNEL_MODULE,
	EMBEDDED_ELF,
	EMBEDDED_DEX,
	EMBEDDED_ADDRESS_MAP,
};

struct embedded_file {
	uint32_t kind; /* enum embedded_kind */
	/* The lowest executable address, and where that is in the file or the loaded module. */
	uint64_t lowest_address, lowest_offset;
	VEC(struct embedded_symbol) symbols; /* by start */
};

struct embedded;

/* NULL if the recording has none. Adds to its damage if they are malformed. */
struct embedded *embedded_read(struct recording *recording);
void embedded_free(struct embedded *embedded);

/* Both are borrowed from `embedded`, and NULL if there is none. */
const struct embedded_file *embedded_file(const struct embedded *embedded, const char *path);
const struct embedded_symbol *embedded_symbol(const struct embedded_file *file, uint64_t address);

#endif
