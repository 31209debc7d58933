/* A question about a profile: --dsos, --symbols, --focus, --ignore and --hide.
 * Unlike a selection, it leaves percentages relative to the whole, so a report counts a sample
 * in its totals first and asks afterwards. A NULL query passes everything. */
#ifndef PD_QUERY_H
#define PD_QUERY_H
#include "common/base/error.h"
#include "common/sample/sample.h"

struct query;

enum query_part {
	QUERY_DSOS,
	QUERY_SYMBOLS,
	QUERY_FOCUS,
	QUERY_IGNORE,
	QUERY_HIDE,
	QUERY_PART_COUNT,
};

/* Adds one flag's argument, creating *query if need be. */
bool query_add(struct query **query, enum query_part part, const char *argument, struct error *err);
void query_free(struct query *query);
/* Without its dashes. */
const char *query_flag(enum query_part part);
bool query_uses(const struct query *query, enum query_part part);

/* A query remembers its answers, so it serves one dictionary, whose frames are never forgotten. */

/* --focus and --ignore: whether the sample's stack passes. If it does, --hide takes names out of
 * sample->stack, which then lasts until the next call, and moves sample->ip to what is left. */
bool query_stack(struct query *query, struct dictionary *dict, struct sample *sample);
/* --dsos and --symbols: whether the frame's module and real function are among those asked for. */
bool query_frame(struct query *query, struct dictionary *dict, frame_id frame);
/* For a report that had samples and is left with nothing: tells which flag did that, and the
 * nearest names. */
void query_explain_emptiness(struct query *query, struct dictionary *dict);

#endif
