/* The binary encoding of the sample stream, behind reader.h. */
#ifndef PD_BINARY_READER_H
#define PD_BINARY_READER_H
#include "common/stream/reader.h"

struct binary_reader;

/* Borrows all three. */
struct binary_reader *binary_reader_new(struct dictionary *dict, struct input *input,
					const struct reader_options *options);
void binary_reader_free(struct binary_reader *in);

/* False at the end of the input, and on an error. */
bool binary_reader_next(struct binary_reader *in, struct sample *sample, struct error *err);

#endif
