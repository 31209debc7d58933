/* Sample streams in memory, for unit tests and fuzz targets. */
#ifndef PD_TEST_STREAMS_H
#define PD_TEST_STREAMS_H
#include "common/stream/filter.h"
#include "common/stream/writer.h"

/* A file without a name on disk, which the tools can still open by `path`. */
struct memory_file {
	int fd;
	char path[32];
};

struct memory_file *memory_file_new(const void *bytes, size_t size);
void memory_file_free(struct memory_file *file);
DEFINE_AUTO(memory_file)

/* Replaces the contents of `bytes`. */
void memory_file_read(const struct memory_file *file, struct buffer *bytes);

/* What a stage that changes nothing would make of `stream`. */
bool stream_convert(const struct buffer *stream, bool to_text, enum stack_bytes stack_bytes,
		    struct buffer *converted, struct error *err);

#endif
