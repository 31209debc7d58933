/* The one way in which a reporting tool reads samples. A profile is one or more inputs taken as a
 * whole, and each of their samples goes through these steps:
 *
 *	selection and --where, --weight, the totals and health, then --focus, --ignore and --hide
 *
 * Profiles that are to be compared share a dictionary, and keep their own totals and remarks. */
#ifndef PD_PROFILE_H
#define PD_PROFILE_H
#include "common/profile/health.h"
#include "common/profile/name_filter.h"
#include "common/profile/weight.h"
#include "common/stream/reader.h"
#include "common/table/table.h"

struct profile_options {
	struct inputs inputs;
	struct name_filter *filter;
	struct weight weight;
	const struct key_list *keys; /* if set, a label among them that no sample has gets a note */
	bool merge_events; /* add up like events of different core types */
	bool shows_callers; /* so it matters if stacks are missing */
	struct hook on_idle; /* see input_on_idle() */
};

/* What the keys, tests, weight and filters ask of the earlier stages, as enum needs. */
unsigned profile_options_needs(const struct profile_options *options);

struct profile {
	struct dictionary *dict;
	struct profile_options options;
	struct remarks remarks;
	uint64_t samples_read; /* lines or records that were selected */
	finding_list findings; /* after profile_finish() */
	/* Private. */
	struct reader *reader;
	struct health *health;
	VEC(event_id) merged_event;
	struct weight_faults weight_faults;
	VEC(const struct key *) unseen_labels;
	struct buffer room;
};

/* Borrows the dictionary, and whatever the options point to. */
struct profile *profile_new(struct dictionary *dict, const struct profile_options *options);
void profile_free(struct profile *profile);
DEFINE_AUTO(profile)

/* Has the profile read these paths next, in place of those in its options. Takes over `opened`,
 * which is NULL or else the first of them. */
void profile_open(struct profile *profile, const char *const *paths, size_t count,
		  struct input *opened);

/* False at the end of the inputs, and on an error. A sample that --focus or --ignore leaves out
 * comes as not `wanted`, or not at all if that is NULL. */
bool profile_next(struct profile *profile, struct sample *sample, bool *wanted, struct error *err);

/* Whether --dsos and --symbols let the frame through. */
static inline bool profile_shows(const struct profile *profile, frame_id frame)
{
	return likely(!profile->options.filter) ||
	       name_filter_frame(profile->options.filter, profile->dict, frame);
}

/* After the last sample. If nothing was shown, tells which filter is the cause. */
void profile_finish(struct profile *profile, bool any_shown);
/* Gives a table the findings and the origin, after `prefix`, and tells those that are urgent. */
void profile_annotate(const struct profile *profile, const char *prefix, struct table *table);

/* Of the samples that were selected; zeros for an event without any. */
struct total profile_total(const struct profile *profile, event_id event);
/* What the event's periods count, such as "nanoseconds"; NULL if they count the event itself. */
const char *profile_unit(const struct profile *profile, event_id event);

/* Orders event numbers by name. The context is the dictionary. */
int compare_events_by_name(const void *a, const void *b, void *dict);

#endif
