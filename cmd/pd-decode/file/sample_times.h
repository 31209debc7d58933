/* When a recording's samples begin and end, found by a pass over its records that plays none. */
#ifndef PD_DECODE_SAMPLE_TIMES_H
#define PD_DECODE_SAMPLE_TIMES_H
#include "cmd/pd-decode/file/recording.h"
#include "common/sample/time_spans.h"

/* Whether it can only be read forward, so that finding its times waits for its end. */
static inline bool recording_is_live(const struct recording *recording)
{
	return recording->parts.items->file->size == SIZE_UNKNOWN;
}

/* Call before any record is read. A live recording is first copied to a temporary file. Gives
 * NO_TIMES if no sample has a true time. Damage is left for the next pass to report. */
bool recording_find_sample_times(struct recording *recording, struct time_range *times,
				 struct error *err);

#endif
