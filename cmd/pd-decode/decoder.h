/* Plays a recording's records in time order, and gives its samples. */
#ifndef PD_DECODE_DECODER_H
#define PD_DECODE_DECODER_H
#include "cmd/pd-decode/file/record_counts.h"
#include "cmd/pd-decode/file/recording.h"
#include "cmd/pd-decode/timing/timing.h"
#include "common/sample/selection.h"

struct decoder;

struct decoder_options {
	bool strict; /* damage is an error as soon as it is met */
	bool no_callers; /* a stack is only its ip, and there are no registers or stack bytes */
	struct timing_options timing;
	/* May be NULL. A sample of an event that it rejects may have only a time and that event. */
	struct selection *selection;
};

/* Borrows the recording and the dictionary. */
struct decoder *decoder_new(struct recording *recording, struct dictionary *dict,
			    struct decoder_options options);
void decoder_free(struct decoder *decoder);
DEFINE_AUTO(decoder)

/* The next sample, borrowed until the next call. NULL on an error, and at the end, when the
 * recording's notes and all its events have been added to the dictionary. */
const struct sample *decoder_next(struct decoder *decoder, struct error *err);
/* Whether that sample is a wait, which began its period before its time. */
bool decoder_gave_wait(const struct decoder *decoder);
/* Reads only as far as the records that describe a pipe-mode recording go. */
bool decoder_read_description(struct decoder *decoder, struct error *err);

const struct record_counts *decoder_counts(const struct decoder *decoder);
/* The dictionary's number for an event of the recording. */
event_id decoder_event(struct decoder *decoder, uint32_t event);
/* Bytes read so far, and in all, which is 0 if unknown. */
void decoder_position(const struct decoder *decoder, uint64_t *done, uint64_t *total);

#endif
