/* The binary encoding of the sample stream, behind writer.h. */
#ifndef PD_BINARY_WRITER_H
#define PD_BINARY_WRITER_H
#include "common/io/input.h"
#include "common/io/output.h"
#include "common/sample/sample.h"

struct binary_writer;

struct binary_writer *binary_writer_new(struct dictionary *dict, struct output *output);
void binary_writer_free(struct binary_writer *out);

bool binary_writer_put(struct binary_writer *out, const struct sample *sample, struct error *err);
/* Passes on the body of a bytes record. Samples put after it keep their stack_offset. */
bool binary_writer_forward(struct binary_writer *out, struct input *from, uint32_t size,
			   struct error *err);
bool binary_writer_flush(struct binary_writer *out, struct error *err);
bool binary_writer_offer(struct binary_writer *out, struct error *err);
/* Adds the origins, the notes and the end mark, and flushes. */
bool binary_writer_end(struct binary_writer *out, struct error *err);

#endif
