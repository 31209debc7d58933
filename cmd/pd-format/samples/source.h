/* The samples that an export is made of. Every selected sample counts in the totals and towards
 * the notes; only those that pass the query come out. */
#ifndef PD_FORMAT_SOURCE_H
#define PD_FORMAT_SOURCE_H
#include "cmd/pd-format/options.h"
#include "common/profile/health.h"

struct source {
	const struct cli *cli;
	struct dictionary *dict;
	struct health *health;
	/* These are set, and told on standard error, once the last sample has been read. */
	struct findings findings;
	/* Private. */
	struct reader *reader;
	bool any_read, any_given;
};

/* Reads the command line's inputs. Takes over `first`, which is the first of them, opened.
 * `streamed_to`, unless NULL, is flushed whenever the input goes idle. */
struct source *source_new(const struct cli *cli, struct input *first, struct output *streamed_to);
void source_free(struct source *source);
DEFINE_AUTO(source)

/* False at the end, and on an error. */
bool source_next(struct source *source, struct sample *sample, struct error *err);

/* The event with the most samples; 0 if there were none. */
event_id source_main_event(const struct source *source);
/* For a format that holds only the main event. If there are others, tells which was taken and how
 * to choose, and returns those words for the caller to free. Otherwise NULL. */
char *source_tell_choice(const struct source *source, enum format format);

bool source_event_is_clock(const struct source *source, event_id event);
const char *source_comm(const struct source *source, string_id comm);

static inline uint64_t weigh(struct event_total total, enum weight weight)
{
	return weight == WEIGHT_SAMPLES ? total.samples : total.period;
}

#endif
