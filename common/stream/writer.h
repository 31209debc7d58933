/* Writes a sample stream, defining whatever a sample refers to just before it is first needed. */
#ifndef PD_WRITER_H
#define PD_WRITER_H
#include "common/io/output.h"
#include "common/sample/sample.h"

struct writer;

/* Borrows both. The stream is text if `text` is set or the output is a terminal. */
struct writer *writer_new(struct dictionary *dict, struct output *output, bool text);
void writer_free(struct writer *out);
DEFINE_AUTO(writer)

bool writer_put(struct writer *out, const struct sample *sample, struct error *err);
/* Sends what is held back. For a live source that is about to wait. */
bool writer_flush(struct writer *out, struct error *err);
/* The same, but without waiting for a reader that is held up, so call it again while idle. */
bool writer_offer(struct writer *out, struct error *err);
/* Writes the dictionary's notes and the end mark, and commits the output. */
bool writer_finish(struct writer *out, struct error *err);

/* For the reader, to forward stack bytes to. NULL if the stream is text. */
struct binary_writer *writer_binary(struct writer *out);

#endif
