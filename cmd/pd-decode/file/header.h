/* Reads the header of a file-mode recording, and the sections that it points to: the attributes
 * in front of the records, and the features behind them. */
#ifndef PD_DECODE_HEADER_H
#define PD_DECODE_HEADER_H
#include "cmd/pd-decode/file/recording.h"

/* Sets the bounds of the first part, whose file must have a size. */
bool header_read(struct recording *recording, struct error *err);

/* Takes one entry of the table in which perf named its events until version 3.11. */
void header_name_by_config(struct events *events, struct cursor in);
/* Where the header says that the records end; 0 if the recorder never finished. Needs only the
 * start of the file. */
uint64_t header_declared_end(const struct recording *recording);

#endif
