/* A profile.proto on its way: the bytes so far, and the strings that they refer to by number. */
#ifndef PD_FORMAT_PPROF_ENCODER_H
#define PD_FORMAT_PPROF_ENCODER_H
#include "common/base/hash.h"
#include "common/base/protobuf.h"
#include "common/base/text.h"

enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING_TABLE,
	PROFILE_DURATION_NANOS = 10,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
	PROFILE_DEFAULT_SAMPLE_TYPE,
};

/* Zeroed, it is empty. */
struct pprof_encoder {
	/* The profile, a message in it, a message in that, and a string on its way. */
	struct buffer profile, message, part, text;
	struct interner strings;
};

static inline void pprof_encoder_release(struct pprof_encoder *out)
{
	buffer_release(&out->profile);
	buffer_release(&out->message);
	buffer_release(&out->part);
	buffer_release(&out->text);
	interner_release(&out->strings);
}

/* Strings must be UTF-8, and pprof prints them to a terminal as they are. */
static inline uint32_t pprof_string(struct pprof_encoder *out, const char *text)
{
	out->text.size = 0;
	text_make_printable(&out->text, text);
	return interner_add(&out->strings, buffer_text(&out->text), out->text.size);
}

#endif
