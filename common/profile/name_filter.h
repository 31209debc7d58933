/* The flags that narrow a report by the names of functions and binaries: --dsos, --symbols, and
 * the patterns --focus, --ignore and --hide. Unlike a selection, they leave percentages relative
 * to the whole, so a report counts a sample in its totals first and filters afterwards. A NULL
 * filter passes everything. */
#ifndef PD_NAME_FILTER_H
#define PD_NAME_FILTER_H
#include "common/base/error.h"
#include "common/sample/sample.h"

struct name_filter;

enum name_filter_part {
	FILTER_DSOS,
	FILTER_SYMBOLS,
	FILTER_FOCUS,
	FILTER_IGNORE,
	FILTER_HIDE,
	FILTER_PART_COUNT,
};

/* Adds one flag's argument, creating *filter if need be. */
bool name_filter_add(struct name_filter **filter, enum name_filter_part part, const char *argument,
		     struct error *err);
void name_filter_free(struct name_filter *filter);
/* Without its dashes. */
const char *name_filter_flag(enum name_filter_part part);
bool name_filter_uses(const struct name_filter *filter, enum name_filter_part part);

/* A filter remembers its answers, so it serves one dictionary, whose frames are never forgotten. */

/* --focus and --ignore: whether the sample's stack passes. If it does, --hide takes names out of
 * sample->stack, which then lasts until the next call, and moves sample->ip to what is left. */
bool name_filter_stack(struct name_filter *filter, struct dictionary *dict, struct sample *sample);
/* --dsos and --symbols: whether the frame's module and symbol are among those asked for. */
bool name_filter_frame(struct name_filter *filter, struct dictionary *dict, frame_id frame);
/* For a report that had samples and is left with nothing: tells which flag did that, and the
 * nearest names. */
void name_filter_explain_emptiness(struct name_filter *filter, struct dictionary *dict);

#endif
