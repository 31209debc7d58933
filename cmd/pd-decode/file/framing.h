/* Cuts a file into records. A record is believed only if another starts where it ends; after
 * damage, reading resumes where several well-formed records follow one another. */
#ifndef PD_DECODE_FRAMING_H
#define PD_DECODE_FRAMING_H
#include "cmd/pd-decode/file/damage.h"
#include "cmd/pd-decode/file/data_file.h"
#include "cmd/pd-decode/file/events.h"

/* Up to this size, the bytes that follow a TRACING_DATA record are given as part of it. */
#define TRACING_DATA_MOST ((size_t)64 << 20)

/* The stretch of one file that holds records. */
struct part {
	struct data_file *file;
	uint64_t start, end; /* the end is SIZE_UNKNOWN if only the file's own bounds it */
	bool big_endian;
	bool named; /* the recording has several, so messages must say which */
};

/* The caller fills in the first four, and zeroes the rest. */
struct framing {
	const struct part *part;
	const struct events *events;
	struct damage *damage; /* may be NULL */
	uint64_t offset; /* of the next record */
	uint64_t gaps; /* how often damage has swallowed something that may have been compressed */
	/* Private. */
	struct buffer kept;
	bool ended;
};

bool framing_next(struct framing *framing, struct record *record);
/* The same, but only for an undamaged record without a payload that needs no waiting for a pipe.
 * Otherwise false, and nothing is taken. */
bool framing_next_at_hand(struct framing *framing, struct record *record);
void framing_release(struct framing *framing);

/* Adds "CAUSE at byte OFFSET" to the damage. */
void part_damage(const struct part *part, struct damage *damage, uint64_t offset,
		 uint64_t lost_bytes, const char *cause);

#endif
