/* The text encoding of the sample stream, behind reader.h. */
#ifndef PD_TEXT_READER_H
#define PD_TEXT_READER_H
#include "common/stream/reader.h"

struct text_reader;

/* Borrows all three. */
struct text_reader *text_reader_new(struct dictionary *dict, struct input *input,
				    const struct reader_options *options);
void text_reader_free(struct text_reader *in);

/* False at the end of the input, and on an error. */
bool text_reader_next(struct text_reader *in, struct sample *sample, struct error *err);

#endif
