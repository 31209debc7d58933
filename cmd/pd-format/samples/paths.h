/* One event's weight on each distinct path from a command down to a leaf, in the order of the
 * labels' spellings. Folded stacks list these, and a flame graph merges their common starts. */
#ifndef PD_FORMAT_PATHS_H
#define PD_FORMAT_PATHS_H
#include "cmd/pd-format/samples/source.h"
#include "cmd/pd-format/samples/stacks.h"

/* The profile itself, and the one that it is compared with. */
enum side {
	SIDE_NEW,
	SIDE_OLD,
	SIDE_COUNT,
};

struct path {
	uint32_t *labels; /* after paths_sort(), indexes into `spellings` */
	size_t depth;
	struct event_total weight[SIDE_COUNT];
};

struct paths_options {
	spell_label *spell;
	bool reverse; /* leaf first */
	bool mark_broken; /* put a LABEL_BROKEN between the command and a broken stack */
};

struct paths {
	VEC(struct path) list;
	VEC(const char *) spellings; /* in order */
	/* Private. */
	struct paths_options options;
	struct stacks *stacks;
	VEC(struct tally) tallies;
	uint32_t *labels[SIDE_COUNT];
};

struct paths *paths_new(const struct paths_options *options);
void paths_free(struct paths *paths);
DEFINE_AUTO(paths)

/* For each side: read its source to the end, then take one of its events. Then sort, once. */
bool paths_read(struct paths *paths, struct source *source, struct error *err);
void paths_take(struct paths *paths, const struct source *source, event_id event, enum side side);
void paths_sort(struct paths *paths);

static inline void add_weight(struct event_total *sum, struct event_total more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

#endif
