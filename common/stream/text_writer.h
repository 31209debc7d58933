/* The text encoding of the sample stream, behind writer.h. A sample's line says all that there is
 * to say about it, so that lines can be dropped and sorted; only unwinding needs the # lines. */
#ifndef PD_TEXT_WRITER_H
#define PD_TEXT_WRITER_H
#include "common/sample/sample.h"

struct text_writer;

/* Appends to `text`, beginning with the stream's first line. */
struct text_writer *text_writer_new(struct dictionary *dict, struct buffer *text);
void text_writer_free(struct text_writer *out);

void text_writer_put(struct text_writer *out, const struct sample *sample);
/* Adds the notes and the last line. */
void text_writer_end(struct text_writer *out);

#endif
