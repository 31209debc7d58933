/* What a stream says about itself, apart from its samples: notes on what went wrong, where it came
 * from, how its branches were recorded, and its functions' code. A streaming stage keeps these in
 * its dictionary, and passes them on at the end. A report keeps one set for each profile. Zeroed,
 * they are empty. */
#ifndef PD_REMARKS_H
#define PD_REMARKS_H
#include "common/base/hash.h"

struct dictionary;
struct event;
typedef uint32_t event_id;
typedef uint32_t string_id;
typedef uint32_t module_id;

/* Kinds of note that a report treats specially. Any other kind is told as it stands. */
#define NOTE_LOST "lost" /* `count` samples never reached the recording */
#define NOTE_DAMAGE "damage" /* input was salvaged; an error under --strict */
#define NOTE_NOT_UNWOUND "not-unwound" /* pd-unwind ran, but had to leave some samples */
#define NOTE_NO_CALLERS "no-callers" /* told only by a report that shows callers */
#define NOTE_NO_BINARY "no-binary" /* told with the weight that has unnamed frames in `module` */
#define NOTE_STRIPPED "stripped" /* likewise, but usual, so kept off standard error */
/* Followed by a stop reason: what to advise, in place of the usual, for such stacks in `module`. */
#define NOTE_CURE "cure-"
#define NOTE_HINT "hint" /* of more to see, so kept off standard error too */
#define NOTE_TOLD "told" /* a stage has printed this warning, so no other does */

/* `text` gives the cause and the cure, in lower case and without a full stop. A nonzero `count` is
 * told in front of it: "12" "samples were lost; ...". */
struct note {
	string_id kind;
	string_id text;
	module_id module;
	uint64_t count;
};

/* See listing_store.h. */
struct stored_listing {
	module_id module;
	string_id name; /* the linker's */
	uint64_t start;
	char *text;
	size_t size;
};

struct remarks {
	VEC(struct note) notes;
	struct interner origins; /* one for each recording; see origin.h */
	VEC(uint64_t) branch_filters; /* by event, as this input gave them */
	VEC(struct stored_listing) listings;
	/* Private. */
	struct pairmap note_index;
	struct interner listing_keys;
};

void remarks_release(struct remarks *remarks);

/* Adds the event to the dictionary, which inputs share, and keeps this input's branch filter. */
event_id remarks_add_event(struct remarks *remarks, struct dictionary *dict,
			   const struct event *event);

#define BRANCH_KINDS_BUT_CALLS                                                                     \
	(PERF_SAMPLE_BRANCH_ANY_RETURN | PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_IND_JUMP |   \
	 PERF_SAMPLE_BRANCH_ABORT_TX)

/* Whether branches were recorded so that some kinds are missing. Two that follow each other in such
 * a record need not have straight code between them. */
bool branch_filter_is_partial(uint64_t filter);

/* Notes with the same kind, module and text are one, and their counts add up. */
void remarks_add_note(struct remarks *remarks, struct dictionary *dict, struct note note);
/* These two word the note: one about no module, and one for the dictionary's own remarks. */
void remarks_say(struct remarks *remarks, struct dictionary *dict, const char *kind, uint64_t count,
		 const char *format, ...) PRINTF_LIKE(5, 6);
void dictionary_add_note(struct dictionary *dict, const char *kind, module_id module,
			 uint64_t count, const char *format, ...) PRINTF_LIKE(5, 6);
/* Withdraws what an earlier stage said, when a retry has done better: the notes of `kind` about
 * the modules that `applies` is true of. NULL stands for every kind, or every module. */
void dictionary_drop_notes(struct dictionary *dict, const char *kind,
			   bool (*applies)(const void *context, module_id module),
			   const void *context);

#endif
