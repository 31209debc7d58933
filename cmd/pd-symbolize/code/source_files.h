/* Reads the lines of the source files that debug information names, and judges whether each file is
 * still the one that was compiled. */
#ifndef PD_SOURCE_FILES_H
#define PD_SOURCE_FILES_H
#include "common/sample/listing.h"

/* Each is OLD=NEW: a path that starts with the folder OLD is looked for under NEW. */
typedef VEC(const char *) source_maps;

/* What the build says of a file. */
struct source_witness {
	const uint8_t *md5; /* or NULL */
	uint64_t built; /* as file_stamp.modified; 0 if unknown */
};

struct source_line {
	const char *text; /* NULL if the file or the line is missing; lasts until the next call */
	size_t size;
	enum source_state state;
};

struct source_files;

/* Borrows the maps. */
struct source_files *source_files_new(const source_maps *maps);
void source_files_free(struct source_files *files);

/* Lines count from 1, and come without the space at their end. */
struct source_line source_files_line(struct source_files *files, const char *path, uint32_t line,
				     struct source_witness witness);

#endif
