/* One event's weight on each distinct path from a command down to a leaf, in the order of the
 * captions' spellings. Folded stacks list these, and a flame graph merges their common starts. */
#ifndef PD_FORMAT_PATHS_H
#define PD_FORMAT_PATHS_H
#include "cmd/pd-format/shared/captions.h"
#include "cmd/pd-format/shared/export.h"

/* The profile itself, and the one that it is compared with. */
enum side {
	SIDE_NEW,
	SIDE_OLD,
	SIDE_COUNT,
};

/* A profile that is compared with none may use the second weight for the part of the first that was
 * spent waiting, which so costs other profiles no memory. */
#define WAITING_PART SIDE_OLD

/* Whether an event's samples say if their thread ran or waited. */
enum waits {
	WAITS_NONE, /* that is not what the event is about */
	WAITS_KNOWN,
	WAITS_UNKNOWN, /* they should, but some have lost their label */
};

struct path {
	uint32_t *captions; /* after paths_sort(), indexes into `spellings` */
	size_t depth;
	struct total weight[SIDE_COUNT];
};

struct paths_options {
	spell_caption *spell;
	bool reverse; /* leaf first */
	bool mark_broken; /* put a CAPTION_BROKEN between the command and a broken stack */
	bool joins_unnamed; /* see struct captions */
	bool part_waits; /* fill in WAITING_PART; there must be no SIDE_OLD */
};

struct paths {
	VEC(struct path) list;
	VEC(const char *) spellings; /* in order */
	/* Private. */
	struct paths_options options;
	struct captions captions;
	struct stack_sums sums[SIDE_COUNT];
	uint32_t *items[SIDE_COUNT];
	VEC(uint8_t) timings; /* by event */
};

struct paths *paths_new(struct dictionary *dict, const struct paths_options *options);
void paths_free(struct paths *paths);
DEFINE_AUTO(paths)

/* For each side: read its profile to the end, then take one of its events. Then sort, once. */
bool paths_read(struct paths *paths, struct export *export, enum side side, struct error *err);
void paths_take(struct paths *paths, event_id event, enum side side);
void paths_sort(struct paths *paths);
/* Before the sorting, which renumbers the captions. */
const char *paths_unsorted_spelling(const struct paths *paths, caption_id caption);
/* After it: how many captions a path of the list starts with that the one before does too. */
size_t paths_shared_start(const struct paths *paths, const struct path *path);
/* After the reading. WAITS_NONE unless the options ask for waits. */
enum waits paths_waits(struct paths *paths, event_id event);

#endif
