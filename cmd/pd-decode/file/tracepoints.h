/* Finds the names of tracepoints in the copy of tracefs that a recording carries, for recordings
 * that do not describe their events otherwise. */
#ifndef PD_DECODE_TRACEPOINTS_H
#define PD_DECODE_TRACEPOINTS_H
#include "cmd/pd-decode/file/events.h"

/* Goes as far as the data makes sense. */
void tracepoints_name_events(struct events *events, struct cursor in);

#endif
