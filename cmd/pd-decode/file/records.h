/* The records of one file in the order written, with those that `perf record -z` compressed in
 * their place. All the compressed records of a file form one zstd stream, so after damage to one of
 * them the rest are lost. */
#ifndef PD_DECODE_RECORDS_H
#define PD_DECODE_RECORDS_H
#include "cmd/pd-decode/file/framing.h"

struct records;

/* Borrows all three. `damage` may be NULL. */
struct records *records_new(const struct part *part, const struct events *events,
			    struct damage *damage);
void records_free(struct records *records);
DEFINE_AUTO(records)

/* A compressed record is given itself, and then whatever it completes. */
bool records_next(struct records *records, struct record *record);
/* How far into the file reading has come. */
uint64_t records_offset(const struct records *records);

#endif
