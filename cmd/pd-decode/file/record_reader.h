/* The records of one file in the order written, with those that `perf record -z` compressed in
 * their place. All the compressed records of a file form one zstd stream, so after damage to one of
 * them the rest are lost. A recording's first file is inflated in a thread. */
#ifndef PD_DECODE_RECORD_READER_H
#define PD_DECODE_RECORD_READER_H
#include "cmd/pd-decode/file/framing.h"

struct record_reader;

/* Borrows all three. `damage` may be NULL. */
struct record_reader *record_reader_new(const struct part *part, const struct events *events,
					struct damage *damage);
void record_reader_free(struct record_reader *reader);
DEFINE_AUTO(record_reader)

/* A compressed record is given itself, and then whatever it completes. */
bool record_reader_next(struct record_reader *reader, struct record *record);
/* How far into the file reading has come. */
uint64_t record_reader_offset(const struct record_reader *reader);

#endif
