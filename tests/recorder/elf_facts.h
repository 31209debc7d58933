/* The little that the recorder reads from ELF files. It shares no code with the tools that it
 * tests, so that one mistake cannot be on both sides of a comparison. */
#ifndef PD_RECORDER_ELF_FACTS_H
#define PD_RECORDER_ELF_FACTS_H
#include "common/base/error.h"

struct build_id {
	uint8_t bytes[20];
	uint8_t size; /* 0: none */
};

struct build_id build_id_of_file(const char *path);
struct build_id build_id_of_image(char *image, size_t size);

/* How far `symbol` is from the file's entry point, which is the same wherever it is loaded. */
bool symbol_distance_from_entry(const char *path, const char *symbol, uint64_t *distance);

#endif
