/* Tells whether the recorder was asked for data addresses. All but the newest perf give
 * --call-graph dwarf the very attributes that -d gives, and labels would be a cost for nothing. */
#ifndef PD_DECODE_DATA_REQUEST_H
#define PD_DECODE_DATA_REQUEST_H
#include "cmd/pd-decode/file/recording.h"

bool data_was_requested(const struct recording *recording);

#endif
